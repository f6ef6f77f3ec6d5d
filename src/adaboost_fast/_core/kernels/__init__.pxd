# Cython declarations of the C headers beside them, which document each member.
