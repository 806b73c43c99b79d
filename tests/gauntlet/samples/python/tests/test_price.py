from shop.price import is_bulk, total


def test_total():
    assert total(3, 4) == 12


def test_bulk():
    assert is_bulk(10)
    assert not is_bulk(9)
