def total(price, count):
    return price * count


def is_bulk(count):
    return count > 9
