from tests.credit.account import account

__all__ = ["account"]
