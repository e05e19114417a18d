// The look of the PDF. filter.lua puts this first, after defining `fonts`.
#let accent = rgb("#0b5394")
#let note(body) = block(text(size: 7.5pt, body))
#let continued(picture, caption) = block(breakable: false, width: 100%, below: 1.6em, {
  align(center, picture)
  text(size: 8pt, caption)
})
#let contents() = {
  show outline.entry: set text(size: 8.5pt, fill: black)
  show outline.entry: set block(above: 0.5em)
  show outline.entry.where(level: 1): set block(above: 0.9em)
  show outline.entry.where(level: 1): strong
  context block(above: 2em, breakable: query(heading).len() > 55, outline(title: "Contents", depth: 2))
}
#let league(size, is-landscape, body) = {
  set table(inset: (x: 0.8pt, y: if is-landscape { 3.6pt } else { 3pt }), stroke: 0.4pt + luma(190))
  set table.cell(align: center + horizon)
  show table.cell: set text(size: size)
  show table.cell: set par(leading: 0.4em)
  show table.cell.where(y: 0): set text(weight: "regular")
  show table.cell.where(y: 0): set table.cell(align: center + horizon)
  if is-landscape { page(flipped: true, margin: 1.2cm, body) } else { block(breakable: false, body) }
}

#set text(font: fonts, hyphenate: false)
#set par(leading: 0.62em, spacing: 1em, justify: false)
#set super(typographic: false, size: 6pt)
#set sub(typographic: false, size: 6pt)
#set list(spacing: 0.8em)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.4em, below: 0.8em)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11pt)
#show heading.where(level: 3): set text(size: 10pt)
#show raw.where(block: true): set block(fill: luma(243))
#show raw: set text(size: 7.5pt)
#show regex("\\d+–\\d+"): box
#show <refs>: set text(size: 8pt)
#show <refs>: set block(spacing: 0.8em)
#show link: set text(fill: accent)

#set table(
  inset: (x: 4pt, y: 3pt),
  stroke: (_, y) => (top: if y == 0 { 0.8pt } else { 0.25pt + luma(205) }, bottom: 0.8pt),
)
#set table.hline(stroke: 0.5pt)
#set table.cell(breakable: false)
#show table: set text(size: 7.5pt)
#show table: set par(leading: 0.45em)
#show table.cell.where(y: 0): set text(weight: "bold")
#show table.cell.where(y: 0): set table.cell(align: bottom)
// A word too long for any column may break anywhere, so that it does not run into the next.
#show table.cell: it => {
  show regex("[!-,.0-~]{22,}"): word => word.text.clusters().map(box).join()
  it
}

#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(size: 8pt)[
  #strong[#it.supplement~#context it.counter.display(it.numbering).] #it.body
]))
#show figure: set block(above: 1.3em, below: 1.3em, breakable: true)
#show figure.where(kind: "quarto-float-fig"): set block(breakable: false)
#show figure.where(kind: "quarto-float-tbl"): it => context block(
  breakable: measure(it.body, width: 16.5cm).height > 11cm,
  {
    set block(above: 0.7em, below: 0.7em)
    it.caption
    it.body
  },
)

#let title-block(title, authors) = {
  set document(title: title)
  block(below: 1em, text(size: 17pt, weight: "bold", par(leading: 0.45em, title)))
  text(size: 11pt, authors)
  line(length: 100%, stroke: 0.8pt + accent)
}
