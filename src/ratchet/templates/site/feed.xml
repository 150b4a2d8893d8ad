<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ name }}: Ratchet's journal</title>
<id>urn:ratchet:{{ name | urlencode }}:{{ identity | urlencode }}</id>
<updated>{{ recent[0].time if recent else "1970-01-01T00:00:00Z" }}</updated>
<author><name>Ratchet</name></author>
<link href="{{ url }}index.html"/>
<link rel="self" href="{{ url }}feed.xml"/>
{% for r in recent %}
<entry>
<title>Run {{ r.run }}, {{ r.fate }}: {{ r.title or r.task.title }}</title>
<id>urn:ratchet:run:{{ r.run }}:{{ r.id | urlencode }}</id>
<updated>{{ r.time }}</updated>
<link href="{{ url }}index.html#run-{{ r.run }}"/>
<summary type="text">{{ r.summary }} {{ r.reason }}</summary>
</entry>
{% endfor %}
</feed>
