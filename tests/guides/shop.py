"""The project of the guides, and what its scripted model does for each task."""

import json

from cody.testing import sample
from cody.testing.api import Turn
from tests.runs.scenario import MENDED, edit, write

TAX = "PERCENT = 8\n\n\ndef tax(amount):\n    return amount * PERCENT / 100\n"
TAX_TEST = """\
import unittest

from tax import tax


class Tax(unittest.TestCase):
    def test_rate(self):
        self.assertEqual(tax(100), 8)
"""
SHIPPING_TEST = """\
import unittest

import shipping


class Shipping(unittest.TestCase):
    def test_free(self):
        self.assertEqual(shipping.shipping(50), 0)
"""
FILES = sample.FILES | {"cart.py": MENDED, "tax.py": TAX, "test_tax.py": TAX_TEST}
POLICY = {"cody.toml": 'test = "python -m unittest"\n'}
REFUSAL = "def tax(amount):\n    if amount < 0:\n        raise ValueError(amount)\n\n"
USAGE = {"cache_write_5m": 6_000, "cache_read": 30_000, "output_tokens": 900}


def with_test(file, name, call):
    heading = "(unittest.TestCase):\n"
    return edit(file, heading, f"{heading}    def test_{name}(self):\n        {call}\n\n")


def answer(summary, **more):
    return Turn(tools=[("StructuredOutput", {"summary": summary, **more})])


def tasks(say):
    """The turns of each task, under words of its text. `say` picks English or Korean."""
    question = {
        "question": say("From which total is shipping free?", "얼마부터 무료 배송인가요?"),
        "options": ["50", "100"],
        "recommended": "50",
    }
    discount = "sum(prices) * (100 - discount_percent) / 100"
    return {
        say("failing test", "실패하는 테스트"): [
            edit("cart.py", "sum(prices) - discount_percent", discount),
            answer(say("The discount is now a percentage.", "할인을 백분율로 계산합니다.")),
        ],
        say("whole cents", "센트 단위"): [
            edit("cart.py", discount, f"round({discount}, 2)"),
            with_test("test_cart.py", "cents", "self.assertEqual(total([0.1, 0.2]), 0.3)"),
            answer(say("Totals are rounded to cents.", "합계를 센트 단위로 반올림합니다.")),
        ],
        say("negative amount", "음수 금액"): [
            edit("tax.py", "def tax(amount):\n", REFUSAL),
            with_test("test_tax.py", "negative", "self.assertRaises(ValueError, tax, -1)"),
            answer(say("A negative amount is refused.", "음수 금액을 거부합니다.")),
        ],
        say("tax rate", "세율"): [
            edit("tax.py", "= 8", "= 10"),
            edit("test_tax.py", "tax(100), 8", "tax(100), 10"),
            answer(say("The rate is 10%.", "세율을 10%로 올렸습니다.")),
        ],
        say("shipping costs", "배송비"): [
            answer("", questions=[question]),
            write("shipping.py", "def shipping(total):\n    return 0 if total >= 50 else 5\n"),
            write("test_shipping.py", SHIPPING_TEST),
            answer(say("Shipping costs 5, and is free from 50.", "배송비는 5, 50부터 무료입니다.")),
        ],
    }


def model(say):
    """A script for the API. A reviewer, who has no tool to edit with, approves."""
    known = tasks(say)

    def next_turn(body):
        messages = body["messages"]
        if all(tool["name"] != "Edit" for tool in body["tools"]):
            turn = answer(say("It does what was asked.", "요청대로 했습니다."), verdict="apply")
        else:
            asked = json.dumps(messages[0], ensure_ascii=False)
            turns = next(known[words] for words in known if words in asked)
            turn = turns[sum(it["role"] == "assistant" for it in messages)]
        return Turn(tools=turn.tools, **USAGE)

    return next_turn
