kernel_variants = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_variants += {
    'avx2': ['-mavx2'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl'],
  }
endif

kernels = []
foreach variant, flags : kernel_variants
  kernels += static_library(
    variant, 'kernels/kernel_table.c', c_args: flags + ['-DVARIANT=' + variant], pic: true,
  )
endforeach

numpy_include = run_command(
  python, '-c', 'import numpy; print(numpy.get_include())', check: true,
).stdout().strip()
openmp = dependency('openmp', required: get_option('openmp'))
libm = meson.get_compiler('c').find_library('m', required: false)

directives = [
  'boundscheck=False', 'wraparound=False', 'cdivision=True', 'cpow=True',
  'auto_pickle=False', 'binding=False',
]

# By package, from the lowest layer up.
modules = {
  'runtime': [
    '_dispatch', '_sort', '_arena', '_dynamic_array', '_stored_node', '_executor',
  ],
  'data': [
    '_matrix_view', '_counting_sort', '_precision', '_binning', '_sorting',
    '_presorted_dataset', '_dictionary_encoding',
  ],
  'samples': ['_weights', '_bootstrap', '_learner'],
  'histogram': ['_histogram_pool', '_build_plan', '_binned_matrix', '_histogram_builder'],
  'split': [
    '_node_context', '_membership', '_bin_scan', '_categorical', '_category_sets',
    '_split_record', '_workspace', '_stump',
  ],
  'tree': [
    '_row_sums', '_node_array', '_row_partitioner', '_root_partitioner', '_grower',
    '_tree_writer', '_tree_learner',
  ],
  'boosting': ['_algorithms', '_boost'],
  'predict': [
    '_predictor_nodes', '_output_transform', '_staged_median', '_forest', '_tile_task',
    '_predictor', '_staged_predictor', '_validation_loss',
  ],
  'testing': ['_components'],
}

# Sources that the wheel omits.
core_build_files = [
  '_core/meson.build', '_core/runtime/_heap.pxd', '_core/runtime/_integers.pxd',
  '_core/data/_sorted_feature.pxd', '_core/data/_sort_result.pxd',
  '_core/histogram/_node_histogram.pxd', '_core/predict/_prefetcher.pxd',
]
foreach package, names : modules
  foreach name : names
    path = package / name
    python.extension_module(
      name,
      [path + '.pyx'] + (name == '_dispatch' ? ['kernels/dispatch.c'] : []),
      link_with: name == '_dispatch' ? kernels : [],
      dependencies: name == '_executor' ? [libm, openmp, dependency('threads')] : [libm],
      c_args: ['-isystem', numpy_include, '-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION'],
      cython_args: ['-X', ','.join(directives)],
      install: true,
      subdir: 'adaboost_fast/_core' / package,
    )
    core_build_files += ['_core' / path + '.pyx', '_core' / path + '.pxd']
  endforeach
endforeach
