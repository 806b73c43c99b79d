"""The demo's repository, and what its scripted model does there."""

from __future__ import annotations

from cody.testing.api import Turn

TASK = "fix the failing test"
FILES = {
    "cart.py": '''\
def total(prices, discount_percent=0):
    """The sum of the prices, less the discount."""
    return sum(prices) - discount_percent
''',
    "test_cart.py": """\
import unittest

from cart import total


class Total(unittest.TestCase):
    def test_without_a_discount(self):
        self.assertEqual(total([20, 30]), 50)

    def test_ten_percent_off(self):
        self.assertEqual(total([20, 30], discount_percent=10), 45)
""",
}
_FIX = {
    "file_path": "cart.py",
    "old_string": "sum(prices) - discount_percent",
    "new_string": "sum(prices) * (100 - discount_percent) / 100",
}
_ANSWER = {"summary": "total() took the percentage for an amount. It now scales the sum."}
SCRIPT = (
    Turn(tools=[("Read", {"file_path": "cart.py"})], cache_write_5m=9_000, output_tokens=120),
    Turn(tools=[("Edit", _FIX)], cache_read=9_000, cache_write_5m=400, output_tokens=260),
    Turn(tools=[("StructuredOutput", _ANSWER)], cache_read=9_400, output_tokens=90),
)
SHELL_WORD = "works"
SHELL_CALL = Turn(tools=[("Bash", {"command": f"echo {SHELL_WORD}"})])
