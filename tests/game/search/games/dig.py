"""A key, a door and a maze, all kept in a tilemap: even where the player is."""

import random

import pyxel

SIDE = 13
FLOOR, WALL, PLAYER, KEY, DOOR = ((u, 0) for u in range(5))
STEPS = {
    pyxel.GAMEPAD1_BUTTON_DPAD_LEFT: (-1, 0),
    pyxel.GAMEPAD1_BUTTON_DPAD_RIGHT: (1, 0),
    pyxel.GAMEPAD1_BUTTON_DPAD_UP: (0, -1),
    pyxel.GAMEPAD1_BUTTON_DPAD_DOWN: (0, 1),
}


def carve(x, y, chance):
    pyxel.tilemaps[0].pset(x, y, FLOOR)
    for dx, dy in chance.sample(list(STEPS.values()), 4):
        far_x, far_y = x + 2 * dx, y + 2 * dy
        if 0 < far_x < SIDE and 0 < far_y < SIDE and pyxel.tilemaps[0].pget(far_x, far_y) == WALL:
            pyxel.tilemaps[0].pset(x + dx, y + dy, FLOOR)
            carve(far_x, far_y, chance)


def find(tile):
    tiles = pyxel.tilemaps[0]
    places = ((x, y) for y in range(SIDE) for x in range(SIDE))
    return next((place for place in places if tiles.pget(*place) == tile), None)


def update():
    tiles = pyxel.tilemaps[0]
    for button, (dx, dy) in STEPS.items():
        if pyxel.btnp(button):
            x, y = find(PLAYER)
            ahead = tiles.pget(x + dx, y + dy)
            if ahead in (FLOOR, KEY) or (ahead == DOOR and not find(KEY)):
                tiles.pset(x, y, FLOOR)
                tiles.pset(x + dx, y + dy, PLAYER)


def draw():
    pyxel.bltm(0, 0, 0, 0, 0, SIDE * 8, SIDE * 8)
    if pyxel.tilemaps[0].pget(0, 1) == PLAYER:
        pyxel.text(40, 1, "FREE", 7)


pyxel.init(SIDE * 8, SIDE * 8)
for u, color in enumerate((0, 5, 7, 10, 4)):
    pyxel.images[0].rect(u * 8, 0, 8, 8, color)
pyxel.tilemaps[0].cls(WALL)
carve(1, 1, random.Random(4))
for place, tile in (((1, 1), PLAYER), ((SIDE - 2, SIDE - 2), KEY), ((0, 1), DOOR)):
    pyxel.tilemaps[0].pset(*place, tile)
pyxel.run(update, draw)
