filedesc://a 0.0.0.0 20040102030405 text/plain 4
1 0

http://example.org/ 0.0.0.0 20040102030405 text/html 19
HTTP/1.0 200 OK

<p
