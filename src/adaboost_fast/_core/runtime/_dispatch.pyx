"""Selects the kernel variant for this processor's instruction set."""
import os

cdef const KernelTable* supported_tables[3]
cdef int supported_count = list_supported_kernels(supported_tables)
cdef const KernelTable* current_table


cdef const KernelTable* get_kernels() noexcept nogil:
    return current_table


def list_instruction_sets():
    """Return the instruction sets that this processor supports, slowest first."""
    return [supported_tables[index].name.decode() for index in range(supported_count)]


def get_instruction_set():
    return current_table.name.decode()


def set_instruction_set(name):
    global current_table
    names = list_instruction_sets()
    if name not in names:
        raise ValueError(
            f"ADABOOST_FAST_ISA must be one of {names} on this processor; got {name!r}."
        )
    current_table = supported_tables[<int>names.index(name)]


set_instruction_set(
    os.environ.get("ADABOOST_FAST_ISA") or list_instruction_sets().pop()
)
