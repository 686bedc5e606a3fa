from markovia.common.atomic import replacing, updating

__all__ = ["replacing", "updating"]
