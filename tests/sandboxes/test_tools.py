import asyncio

import pytest

from dayshift.sandboxes.tools import Toolbox


def pay(amount: int) -> float:
    return 1 / amount


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("pey", "{}", "Did you mean 'pay'?"),
        ("pay", "{", "Invalid JSON"),
        ("pay", "{}", "amount: Field required"),
        ("pay", '{"amount": 99999999999999999999}', "out of range"),
    ],
)
def test_a_models_mistake_goes_back_as_a_tool_error(name, arguments, message):
    result = asyncio.run(Toolbox([pay]).run(name, arguments))
    assert result.failed and message in result.text


def test_a_tools_own_bug_is_raised():
    with pytest.raises(ZeroDivisionError):
        asyncio.run(Toolbox([pay]).run("pay", '{"amount": 0}'))
