"""`cached_property` without the lock that, in Python 3.11, all instances of a class share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as lazy
else:

    class lazy:
        def __init__(self, make):
            self._make = make
            self.__doc__ = make.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self._make.__name__, self._make(instance))


__all__ = ["lazy"]
