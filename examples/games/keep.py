"""The Keep: fetch the key from the tower, get past the guards and open the door.

Left and right walk, and space jumps. With the argument `wide`, one jump is too wide to make.
"""

import sys

import pyxel

# "#" is stone, "=" a plank, "^" spikes, "k" the key, "D" the door and "g" a guard.
LEVEL = [
    "#                                                                      #",
    "#                                                                      #",
    "#                                                                      #",
    "#                                               k                      #",
    "#                                              ####             ########",
    "#                                                               ########",
    "#                                                    ===        ########",
    "#                                                               ########",
    "#                    g                                   ===    ########",
    "#                 ########                                      ########",
    "#            ===  ########                           ===             D #",
    "#       g         ########^^^  g                  g          g       D #",
    "#############   #####################   ################################",
    "#############   #####################   ################################",
]
if "wide" in sys.argv:
    LEVEL[12:] = [row[:40] + "  " + row[42:] for row in LEVEL[12:]]

TILE = 8
WIDTH, HEIGHT = 160, len(LEVEL) * TILE
TILES = {" ": (0, 0), "#": (1, 0), "=": (2, 0), "^": (3, 0), "k": (4, 0), "D": (5, 0)}
AIR, STONE, PLANK, SPIKES, KEY, DOOR = TILES.values()
HERO, GUARD = 6, 7
# Eight rows of eight colours for each picture, in the order of the numbers above.
ART = [
    "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000",
    "ddd5dddd ddd5dddd ddd5dddd 55555555 ddddddd5 ddddddd5 ddddddd5 55555555",
    "99999994 44444444 04000040 00000000 00000000 00000000 00000000 00000000",
    "00000000 00000000 00000000 07000700 07000700 76707670 76707670 66606660",
    "00000000 aaa00000 a0a00000 a0aaaaaa aaa00a0a 00000a0a 00000000 00000000",
    "94494449 94494449 94494449 99999999 94494a49 94494449 94494449 94494449",
    "00cccc00 0cccccc0 00f1f100 00ffff00 0cccccc0 0fccccf0 00c00c00 00700700",
    "00000000 00888800 08888880 88718718 88888888 88888888 08888880 02200220",
]


def tile_at(x, y):
    return pyxel.tilemaps[0].pget(x // TILE, y // TILE)


def tiles_under(x, y):
    """The tiles that a figure at this place overlaps, with their columns and rows."""
    cells = {((x + dx) // TILE, (y + dy) // TILE) for dx in (1, 6) for dy in (0, 7)}
    return [(pyxel.tilemaps[0].pget(*cell), cell) for cell in sorted(cells)]


def blocked(x, y):
    return any(tile in (STONE, DOOR) for tile, _ in tiles_under(x, y))


class Player:
    def __init__(self):
        self.x, self.y, self.fall, self.facing = 16, 88, 0, 1

    def standing(self):
        below = (tile_at(self.x + dx, self.y + TILE) for dx in (1, 6))
        return self.y % TILE == 0 and any(tile in (STONE, PLANK) for tile in below)

    def update(self):
        step = pyxel.btn(pyxel.KEY_RIGHT) - pyxel.btn(pyxel.KEY_LEFT)
        self.facing = step or self.facing
        if not blocked(self.x + 2 * step, self.y):
            self.x += 2 * step
        if self.standing() and pyxel.btnp(pyxel.KEY_SPACE):
            self.fall = -7
        self.fall = min(self.fall + 1, 4)
        for _ in range(abs(self.fall)):
            if self.standing() if self.fall > 0 else blocked(self.x, self.y - 1):
                self.fall = 0
                break
            self.y += 1 if self.fall > 0 else -1


class Guard:
    """Walks to and fro about its post."""

    def __init__(self, x, y):
        self.post, self.x, self.y, self.step = x, x, y, 1

    def update(self):
        self.x += self.step
        if abs(self.x - self.post) == 16:
            self.step = -self.step


class App:
    def __init__(self):
        pyxel.init(WIDTH, HEIGHT, title="The Keep")
        for number, rows in enumerate(ART):
            pyxel.images[0].set(number * TILE, 0, rows.split())
        self.level, self.posts = 0, []
        for row, marks in enumerate(LEVEL):
            for column, mark in enumerate(marks):
                pyxel.tilemaps[0].pset(column, row, TILES.get(mark, AIR))
                if mark == "g":
                    self.posts.append((column * TILE, row * TILE))
                elif mark == "k":
                    self.key_cell = (column, row)
        self.start()
        pyxel.run(self.update, self.draw)

    def start(self):
        self.player, self.guards = Player(), [Guard(*post) for post in self.posts]
        self.has_key, self.scroll = False, 0
        pyxel.tilemaps[0].pset(*self.key_cell, KEY)

    def update(self):
        if self.level == 1:
            return
        player = self.player
        player.update()
        self.scroll = max(0, min(player.x - WIDTH // 2, len(LEVEL[0]) * TILE - WIDTH))
        hurt = player.y > HEIGHT
        for guard in self.guards:
            guard.update()
            hurt |= abs(guard.x - player.x) < 6 and abs(guard.y - player.y) < 6
        for tile, cell in tiles_under(player.x, player.y):
            hurt |= tile == SPIKES and player.standing()
            if tile == KEY:
                self.has_key = True
                pyxel.tilemaps[0].pset(*cell, AIR)
        if hurt:
            self.start()
        elif self.has_key and tile_at(player.x + 9, player.y) == DOOR:
            self.level = 1

    def draw(self):
        pyxel.cls(1)
        for star in range(24):
            pyxel.pset((star * 53 - self.scroll // 4) % WIDTH, star * 29 % 70, 5)
        pyxel.camera(self.scroll, 0)
        pyxel.bltm(self.scroll, 0, 0, self.scroll, 0, WIDTH, HEIGHT, 0)
        for guard in self.guards:
            pyxel.blt(guard.x, guard.y, 0, GUARD * TILE, 0, TILE * guard.step, TILE, 0)
        player = self.player
        pyxel.blt(player.x, player.y, 0, HERO * TILE, 0, TILE * player.facing, TILE, 0)
        pyxel.camera()
        task = "OPEN THE DOOR" if self.has_key else "FIND THE KEY"
        pyxel.text(12, 3, "WELL DONE!" if self.level else task, 7)


App()
