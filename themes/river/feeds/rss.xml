{#- An output feed in RSS 2.0 format. -#}
<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/" xmlns:atom="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel>
    <title>{{ title }}</title>
    <link>{{ home or site or "http://localhost/" }}</link>
    <description>{{ title }}</description>
    <lastBuildDate>{{ updated.rfc2822 }}</lastBuildDate>
    {%- if url %}
      <atom:link rel="self" type="application/rss+xml" href="{{ url }}"/>
    {%- endif %}
    {%- for item in items %}
      <item>
        <guid isPermaLink="false">{{ item.id }}</guid>
        <title>{{ item.title }}</title>
        <pubDate>{{ item.published.rfc2822 }}</pubDate>
        {%- if item.updated %}
          <atom:updated>{{ item.updated.rfc3339 }}</atom:updated>
        {%- endif %}
        {%- if item.url %}
          <link>{{ item.url }}</link>
        {%- endif %}
        {%- if item.author %}
          <dc:creator>{{ item.author }}</dc:creator>
        {%- endif %}
        {#- RSS allows one enclosure for each item. #}
        {%- for enclosure in item.enclosures %}
          {%- if loop.first %}
            <enclosure url="{{ enclosure.url }}" type="{{ enclosure.type }}" length="0"/>
          {%- endif %}
        {%- endfor %}
        {%- if item.image %}
          <media:thumbnail url="{{ item.image }}"/>
        {%- endif %}
        <description>{{ item.content }}</description>
      </item>
    {%- endfor %}
  </channel>
</rss>
