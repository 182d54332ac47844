"""R's classification toolkit for Python, with R's results seed for seed.

The public names are listed in __init__.pyi, and each loads when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
