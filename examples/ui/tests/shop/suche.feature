# language: de
@search
Funktionalität: Suche

  Szenario: Eine Suche ohne Treffer sagt das
    Wenn ich "Kajak" in "Search products" eingebe
    Und ich auf "Search" klicke
    Dann sehe ich "Nothing matches Kajak"
