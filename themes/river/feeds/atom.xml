{#- An output feed in Atom format. -#}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:media="http://search.yahoo.com/mrss/">
  <id>{{ id }}</id>
  <title>{{ title }}</title>
  <author><name>{{ title }}</name></author>
  <updated>{{ updated.rfc3339 }}</updated>
  {%- if url %}
    <link rel="self" href="{{ url }}"/>
  {%- endif %}
  {%- if home %}
    <link href="{{ home }}"/>
  {%- endif %}
  {%- for item in items %}
    <entry>
      <id>{{ item.id }}</id>
      <title>{{ item.title }}</title>
      <published>{{ item.published.rfc3339 }}</published>
      <updated>{{ item.updated.rfc3339 if item.updated else item.published.rfc3339 }}</updated>
      {%- if item.url %}
        <link href="{{ item.url }}"/>
      {%- endif %}
      {%- if item.author %}
        <author><name>{{ item.author }}</name></author>
      {%- endif %}
      {%- for enclosure in item.enclosures %}
        <link rel="enclosure" type="{{ enclosure.type }}" href="{{ enclosure.url }}"/>
      {%- endfor %}
      {%- if item.image %}
        <media:thumbnail url="{{ item.image }}"/>
      {%- endif %}
      <content type="html">{{ item.content }}</content>
    </entry>
  {%- endfor %}
</feed>
