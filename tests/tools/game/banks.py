# A game with something in every bank, for the readers' tests.
import pyxel

pyxel.init(16, 16)
pyxel.colors.append(0x123456)
pyxel.images[0].set(8, 0, ["12345678"] * 4 + ["9abcdef0"] * 4)
pyxel.images[0].pset(0, 0, 3)
pyxel.images[1].pset(3, 3, 16)

pyxel.tilemaps[0].pset(2, 3, (1, 0))
pyxel.tilemaps[0].pset(4, 4, (200, 2))
pyxel.tilemaps[1] = pyxel.Tilemap(3, 2, pyxel.Image(12, 12))
pyxel.tilemaps[1].imgsrc.cls(9)
pyxel.tilemaps[1].pset(1, 1, (1, 1))
pyxel.tilemaps[2].imgsrc = pyxel.images[1]

pyxel.sounds[0].set("c0c#1r b4 e-2", "tspn9", "76", "nsvfhq", 12)
pyxel.sounds[1].mml("T120 cde")
pyxel.sounds[2].mml("T120 [cde]")
pyxel.sounds[3].set("c2d2", "", "", "", 30)
pyxel.musics[0].set([0], [3])


def update():
    pyxel.images[0].cls(7)


pyxel.run(update, lambda: pyxel.cls(0))
