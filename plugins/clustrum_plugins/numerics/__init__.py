"""Kernels, nearest neighbours, pairs and partitions.

Its public names are in `__init__.pyi`. Each is imported on first use, since every command imports every plugin.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
