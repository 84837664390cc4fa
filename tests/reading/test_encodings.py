"""A table's few letters are often all in its header."""

import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import ReadOptions, open_table

BODY = "".join(f"\n{i * 3.7:.2f},{i * i % 17},{i % 5}" for i in range(30))
HEADERS = {
    "price,area m²,age": "cp1252",
    "price,cost (£),cost (€)": "cp1252",
    "Preis,Größe,Alter": "cp1252",
    "año,precio,tamaño": "cp1252",
    "długość,szerokość,cena": "cp1250",
    "цена,площадь,возраст": "cp1251",
    "価格,面積,築年数": "cp932",
    "价格,面积,年龄": "gb18030",
}


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("unicode", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_the_names_keep_their_letters(tmp_path, header, unicode):
    path, names, page = tmp_path / "table.csv", header.split(","), HEADERS[header]
    path.write_bytes((header + BODY).encode(unicode or page))
    stated = None if unicode or page == "cp1252" else page
    assert open_table(path, names[:1], ReadOptions(encoding=stated)).names == names


def test_a_name_that_is_not_found_points_to_the_encoding(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(("τιμή,x,z" + BODY).encode("cp1253"))
    with pytest.raises(InputError, match="encoding option"):
        open_table(path, ["τιμή"]).resolve("τιμή")
