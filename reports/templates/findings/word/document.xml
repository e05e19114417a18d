<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# The body of the Word file with the summary of findings. Widths are in twentieths of a point. #}
{% macro run(text, look="") %}<w:r><w:rPr>{{ look | safe }}</w:rPr><w:t xml:space="preserve">{{ text }}</w:t></w:r>{% endmacro %}
{% macro paragraph(style) %}<w:p><w:pPr><w:pStyle w:val="{{ style }}"/></w:pPr>{{ caller() }}</w:p>{% endmacro %}
{% set raised = '<w:vertAlign w:val="superscript"/>' %}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:body>
{% call paragraph("Title") %}{{ run("Summary of findings") }}{% endcall %}
{% if title %}{% call paragraph("Subtitle") %}{{ run(title) }}{% endcall %}{% endif %}
{% for table, widths in tables %}
{% if table.outcome %}{% call paragraph("Heading2") %}{{ run(table.outcome) }}{% endcall %}{% endif %}
{% call paragraph("TableCaption") %}{{ run(table.explanation) }}{% endcall %}
<w:tbl>
<w:tblPr><w:tblStyle w:val="Table"/><w:tblW w:w="5000" w:type="pct"/><w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr>
<w:tblGrid>{% for width in widths %}<w:gridCol w:w="{{ 146 * width }}"/>{% endfor %}</w:tblGrid>
<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
{% for heading in table.columns %}<w:tc>{% call paragraph("TableHeading") %}{{ run(heading) }}{% endcall %}</w:tc>{% endfor %}
</w:tr>
{% for row in zip(*table.columns.values()) %}
<w:tr><w:trPr><w:cantSplit/></w:trPr>
{% for cell in row %}
{% set is_name = loop.first %}
<w:tc>
{% for line in cell.lines %}{% call paragraph("TableText") %}{{ run(line, "<w:b/>" if is_name and loop.first else "") }}{{ run(cell.marks, raised) if loop.last and cell.marks else "" }}{% endcall %}{% endfor %}
</w:tc>
{% endfor %}
</w:tr>
{% endfor %}
</w:tbl>
{% for letter, text in table.notes.items() %}{% call paragraph("SmallPrint") %}{{ run(letter, raised) }}{{ run(" " ~ text) }}{% endcall %}{% else %}<w:p/>{% endfor %}
{% endfor %}
<w:sectPr>
<w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/>
<w:pgMar w:top="1021" w:right="1119" w:bottom="1021" w:left="1119" w:header="624" w:footer="624" w:gutter="0"/>
</w:sectPr>
</w:body>
</w:document>
