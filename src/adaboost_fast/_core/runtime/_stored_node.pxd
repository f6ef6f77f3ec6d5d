from libc.stdint cimport int32_t


# A node of a fitted tree. Model files store these fields in this order.
ctypedef struct StoredNode:
    int32_t feature  # -1 in a leaf
    int32_t left, right  # indices within the tree, after the parent's; -1 in a leaf
    int32_t missing_go_to_left
    int32_t bitset_offset  # of the categories that go left, in words; -1 if numeric
    int32_t sample_count
    double threshold  # value <= threshold goes left
    # scikit-learn's threshold, for values cast to float32. It equals `threshold` in a
    # feature that is compared as float64.
    double midpoint
    double weight, impurity
    double impurity_decrease  # weighted, in a unit that is specific to the tree
