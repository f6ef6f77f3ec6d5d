from ..runtime._dynamic_array import DynamicArray

class TreeWriter:
    nodes: DynamicArray
    values: DynamicArray
    value_starts: DynamicArray | None
    value_classes: DynamicArray
    category_bitsets: DynamicArray
    roots: DynamicArray
