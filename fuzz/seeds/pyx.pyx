?page http://example.org/ ff html
D html PUBLIC "a" "b"
(html
A_xmlns x
Axmlns http://www.w3.org/1999/xhtml
(a:b
Axmlns:a u:v
Aa:c d\n\\&#38;
?xmlns-in-page
-text\t
?window aa
Ccomment--
[cdata]]>
?pi data
)a:b
)html
