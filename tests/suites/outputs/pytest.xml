<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="1" tests="5" time="0.098" timestamp="2026-12-26T10:56:20.653941+00:00" hostname="host"><testcase classname="tests.test_cart" name="test_adds" time="0.001" /><testcase classname="tests.test_cart" name="test_rounds[a - b]" time="0.001"><failure message="AssertionError: assert 'a - b' == '가'&#10;  &#10;  - 가&#10;  + a - b">n = 'a - b'

    @pytest.mark.parametrize("n", ["a - b", "가"])
&gt;   def test_rounds(n): assert n == "가"
                        ^^^^^^^^^^^^^^^
E   AssertionError: assert 'a - b' == '가'
E     
E     - 가
E     + a - b

tests/test_cart.py:4: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_rounds[\uac00]" time="0.001" /><testcase classname="tests.test_cart.TestTax" name="test_rate" time="0.001"><failure message="assert 1 == 2">self = &lt;test_cart.TestTax object at 0x7fc98a352d50&gt;

&gt;   def test_rate(self): assert 1 == 2
                         ^^^^^^^^^^^^^
E   assert 1 == 2

tests/test_cart.py:6: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/shop/tests/test_cart.py:7: unconditional skip</skipped></testcase></testsuite></testsuites>