"""The library behind the course on measuring performance in statistical learning.

`__init__.pyi` lists the public names. Each module loads when one of its names is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
