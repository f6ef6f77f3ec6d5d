project(
  'adaboost_fast', 'c', 'cython',
  meson_version: '>=1.13',
  default_options: ['buildtype=release', 'c_std=gnu11'],
)

python = import('python').find_installation(pure: false)

# No fused multiply-add: every instruction set must round alike.
add_project_arguments(
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', language: 'c',
)

if host_machine.cpu_family() == 'x86_64'
  add_project_arguments('-mprfchw', language: 'c')  # lets a prefetch claim a line
endif

subdir('src/adaboost_fast/_core')

install_subdir(
  'src/adaboost_fast',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['_core/kernels'],
  exclude_files: core_build_files,
)
