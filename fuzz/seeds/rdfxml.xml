<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:a="http://example.org/">
<a:B rdf:about="b" a:c='d&amp;e'><a:f xml:lang="en">g &lt;h&gt; &quot;&apos;<![CDATA[i]]></a:f><a:j/></a:B ></rdf:RDF>
