<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ name }}: Ratchet's journal</title>
<id>urn:ratchet:{{ name | urlencode }}:{{ identity | urlencode }}</id>
<updated>{{ news[0].time if news else "1970-01-01T00:00:00Z" }}</updated>
<author><name>Ratchet</name></author>
<link href="{{ url }}index.html"/>
<link rel="self" href="{{ url }}feed.xml"/>
{% for one in news %}
<entry>
<title>{{ one.title }}</title>
<id>{{ one.id }}</id>
<updated>{{ one.time }}</updated>
<link href="{{ url }}runs/{{ one.run }}.html"/>
<summary type="text">{{ one.summary }}</summary>
</entry>
{% endfor %}
</feed>
