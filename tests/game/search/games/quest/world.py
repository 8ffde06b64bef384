class Hero:
    x = 0
    bag = frozenset()


def act():
    """Each thing can be had only with the one before it."""
    for place, thing, needed in ((9, "rope", None), (-7, "lamp", "rope"), (14, "crown", "lamp")):
        if Hero.x == place and (needed is None or needed in Hero.bag):
            Hero.bag |= {thing}
