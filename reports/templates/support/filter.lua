-- Runs after all of Quarto's own filters: lays out what Quarto has no option for, and then turns
-- tokens such as ⟦3c⟧ back into characters, when nothing can read them as markup any more.

local TOKEN = "⟦(%x+)⟧"
local UPRIGHT = '<w:pgSz w:w="11906" w:h="16838" w:orient="portrait"/>'
local LANDSCAPE = '<w:pgSz w:w="16838" w:h="11906" w:orient="landscape"/><w:pgMar w:top="680" '
  .. 'w:right="680" w:bottom="850" w:left="680" w:header="400" w:footer="400" w:gutter="0"/>'
local SHORT_TABLE = 20 -- Word keeps a table of at most this many rows on one page.

local function read(path)
  local folder = pandoc.path.directory(quarto.doc.input_file)
  local file = io.open(pandoc.path.join({ folder, path }), "rb")
  if not file then return nil end
  local content = file:read("a")
  file:close()
  return content
end

local function setting(meta, name) return pandoc.utils.stringify(meta["nmaplug-" .. name]) end

local function check_results(meta)
  if read(setting(meta, "support") .. "/fingerprint.txt") ~= setting(meta, "results") then
    io.stderr:write("ERROR: This source was made from other results than the figures beside it. ",
      "Run nmaplug's report again, and carry your changes over to the fresh source.\n")
    os.exit(1)
  end
end

-- Tokens ----------------------------------------------------------------------------------------

local function decode(text)
  return (text:gsub(TOKEN, function(code) return utf8.char(tonumber(code, 16)) end))
end

local function decode_attributes(element)
  for key, value in pairs(element.attributes) do element.attributes[key] = decode(value) end
  return element
end

local function decode_raw(raw)
  raw.text = raw.text:gsub(TOKEN, raw.format == "typst" and "\\u{%1}" or "&#x%1;")
  return raw
end

local function decode_code(code)
  code.text = decode(code.text)
  if FORMAT == "typst" and code.t == "Code" then
    return pandoc.RawInline("typst", '#raw("' .. code.text:gsub('[\\"]', "\\%0") .. '");')
  end
  return code
end

local function decode_word(word)
  if FORMAT == "typst" then
    if not word.text:find("[%p\226]") then return nil end -- 226 is the first byte of ⟦
    local literal = word.text:gsub('[\\"]', "\\%0"):gsub(TOKEN, "\\u{%1}")
    return pandoc.RawInline("typst", '#"' .. literal .. '";')
  end
  if not word.text:find(TOKEN) then return nil end
  local pieces = pandoc.Inlines({})
  for line in (decode(word.text) .. "\n"):gmatch("(.-)\n") do
    pieces:extend({ pandoc.Str(line), pandoc.LineBreak() })
  end
  pieces:remove()
  return pieces
end

local tokens = {
  Str = decode_word,
  Code = decode_code,
  CodeBlock = decode_code,
  RawInline = decode_raw,
  RawBlock = decode_raw,
  Image = decode_attributes,
  Div = decode_attributes,
}

-- Layout ----------------------------------------------------------------------------------------

local function typst(code) return pandoc.RawBlock("typst", code) end

-- Not a template partial, which Quarto fails to find in a folder such as "Review (final)".
local function typst_opening(meta)
  local fonts = '#let fonts = "' .. setting(meta, "fonts") .. '".split(",")\n'
  local title = pandoc.Inlines({ pandoc.RawInline("typst", "#title-block[") })
    .. pandoc.Inlines(meta.title or {}) .. { pandoc.RawInline("typst", "][") }
    .. pandoc.Inlines(meta.subtitle or {}) .. { pandoc.RawInline("typst", "]") }
  meta.title, meta.subtitle = nil, nil
  local style = read(setting(meta, "support") .. "/style.typ")
  return pandoc.Blocks({ typst(fonts .. style), pandoc.Para(title) })
end

local function styled(style, inlines)
  return pandoc.Div({ pandoc.Para(inlines) }, { ["custom-style"] = style })
end

local function openxml(code) return pandoc.RawInline("openxml", code) end

-- A cell that is one span is shaded by its `fill`, or with the class `across` takes its whole row.
local function span_of(cell)
  local block = cell.contents[1]
  local inline = block and block.t == "Plain" and block.content[1]
  return inline and inline.t == "Span" and inline or nil
end

local function style_cells(grid)
  for _, body in ipairs(grid.bodies) do
    for _, row in ipairs(body.body) do
      for _, cell in ipairs(row.cells) do
        local span = span_of(cell)
        local across = span and span.classes:includes("across")
        local fill = across and "e9edf2" or span and span.attributes.fill
        if fill then
          cell.contents = { pandoc.Plain(span.content) }
          cell.attributes["typst:fill"] = FORMAT == "typst" and 'rgb("#' .. fill .. '")' or nil
          cell.attributes.style = FORMAT == "html" and "background: #" .. fill or nil
          cell.attributes.fill = FORMAT == "docx" and fill or nil
        end
        if across then
          cell.col_span, row.cells = #grid.colspecs, { cell }
          break
        end
      end
    end
  end
  return grid
end

-- Quarto starts a caption with its kind, a space, its number and a full stop.
local function embolden_number(block)
  local words = block.content:filter(function(inline) return inline.t ~= "RawInline" end)
  if #words < 4 or words[2].text ~= "\u{a0}" or words[4].text ~= "." then return nil end
  block.content = { pandoc.Strong({ table.unpack(words, 1, 4) }), table.unpack(words, 5) }
  return block
end

local function word_table(grid)
  local function restyle(rows, style)
    for number, row in ipairs(rows) do
      for _, cell in ipairs(row.cells) do
        local inlines = pandoc.utils.blocks_to_inlines(cell.contents)
        cell.contents = { styled(cell.col_span > 1 and "Table Group" or style(number, #rows), inlines) }
      end
    end
  end
  restyle(grid.head.rows, function() return "Table Heading" end)
  for _, body in ipairs(grid.bodies) do
    restyle(body.body, function(number, rows)
      local kept = number < rows and (rows <= SHORT_TABLE or number < 3 or number > rows - 3)
      return kept and "Table Text Kept" or "Table Text"
    end)
  end
  return grid
end

-- Pandoc cannot shade a cell in Word, nor narrow its margins.
local function word_league(grid, size, width)
  local function cell_of(cell)
    local inlines = pandoc.utils.blocks_to_inlines(cell.contents)
    local text = pandoc.utils.stringify(inlines):gsub("[&<]", { ["&"] = "&amp;", ["<"] = "&lt;" })
    return ('<w:tc><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="%s"/><w:vAlign w:val="center"/></w:tcPr>'
      .. '<w:p><w:pPr><w:pStyle w:val="LeagueText"/></w:pPr><w:r><w:rPr>%s<w:sz w:val="%d"/></w:rPr>'
      .. '<w:t xml:space="preserve">%s</w:t></w:r></w:p></w:tc>'):format(
      cell.attributes.fill or "auto", inlines[1] and inlines[1].t == "Strong" and "<w:b/>" or "", 2 * size,
      (text:gsub("⟦a⟧", '</w:t><w:br/><w:t xml:space="preserve">')))
  end
  local rows = pandoc.List(grid.bodies[1].body):map(function(row)
    return "<w:tr>" .. table.concat(pandoc.List(row.cells):map(cell_of)) .. "</w:tr>"
  end)
  rows[#rows] = rows[#rows]:gsub('"LeagueText"/>', '%0<w:keepNext w:val="0"/>')
  return pandoc.RawBlock("openxml", '<w:tbl><w:tblPr><w:tblStyle w:val="League"/>'
    .. '<w:tblW w:w="5000" w:type="pct"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>'
    .. ('<w:gridCol w:w="%d"/>'):format(width // #grid.colspecs):rep(#grid.colspecs) .. "</w:tblGrid>"
    .. table.concat(rows) .. "</w:tbl>")
end

-- Ends a section. nmaplug then gives the upright ones the page of the reference document.
local function word_section(page)
  return pandoc.RawBlock("openxml", "<w:p><w:pPr><w:spacing w:line=\"20\" w:lineRule=\"exact\"/><w:sectPr>" .. page .. "</w:sectPr></w:pPr></w:p>")
end

local function word_float(div, caption_style)
  for place, block in ipairs(div.content) do
    if block.t == "Table" then
      div.content[place] = word_table(block)
    elseif block.t == "Para" or block.t == "Plain" then
      local words = block.content:filter(function(inline) return inline.t ~= "RawInline" end)
      local image = words:find_if(function(inline) return inline.t == "Image" end)
      if image then
        image.caption = pandoc.Inlines(image.attributes["fig-alt"] or "")
        -- LibreOffice adds a margin to a picture, which would push a full-width one off the text.
        local percent = tonumber((image.attributes.width or ""):match("^(%d+)%%$"))
        if percent then image.attributes.width = math.min(percent, 96) .. "%" end
      end
      div.content[place] = styled(image and "Captioned Figure" or caption_style, words)
    end
  end
  return div
end

-- Quarto puts each float in a table of one cell, inside which Word cannot repeat a heading row.
local function word_unwrap(outer)
  local row = #outer.colspecs == 1 and outer.bodies[1] and outer.bodies[1].body[1]
  local float = row and row.cells[1].contents[1]
  if not float or float.t ~= "Div" then return word_table(outer), false end
  return word_float(float, float.identifier:find("^tbl%-") and "Table Caption" or "Image Caption"), false
end

local function league(div)
  local size, is_landscape = tonumber(div.attributes.size), div.attributes.landscape == "true"
  if FORMAT == "typst" then
    local opening = ("#league(%dpt, %s)["):format(size, is_landscape)
    local function even(grid)
      grid.colspecs = pandoc.List(grid.colspecs):map(function() return { "AlignCenter", 1 / #grid.colspecs } end)
      return grid
    end
    return { typst(opening), pandoc.Div(div.content:walk({ Table = even })), typst("]") }
  elseif FORMAT == "docx" then
    local blocks = div.content:walk({
      Table = function(grid)
        return #grid.colspecs > 1 and word_league(grid, size, is_landscape and 15478 or 9360) or nil
      end,
    }):walk({ traverse = "topdown", Table = word_unwrap })
    if not is_landscape then return blocks, false end
    return pandoc.Blocks({ word_section(UPRIGHT) }) .. blocks .. { word_section(LANDSCAPE) }, false
  end
end

-- Marks each heading, and returns the entries of the contents. Word fills in their page numbers.
local function word_entries(document)
  local entries = pandoc.Blocks({})
  local function field(kind) return '<w:r><w:fldChar w:fldCharType="' .. kind .. '/></w:r>' end
  local function enter(header)
    if header.level > 2 or header.classes:includes("unlisted") then return nil end
    local id = 900000 + #entries
    local page = "<w:r><w:tab/></w:r>" .. field('begin" w:dirty="true"')
      .. ('<w:r><w:instrText xml:space="preserve"> PAGEREF _Toc%d \\h </w:instrText></w:r>'):format(id)
      .. field('separate"') .. field('end"')
    local opening = pandoc.Inlines({ openxml(('<w:hyperlink w:anchor="_Toc%d">'):format(id)) })
    local entry = opening .. header.content .. { openxml(page .. "</w:hyperlink>") }
    entries:insert(styled("Contents " .. header.level, entry))
    header.content:insert(openxml(('<w:bookmarkStart w:id="%d" w:name="_Toc%d"/><w:bookmarkEnd w:id="%d"/>'):format(id, id, id)))
    return header
  end
  document.blocks = document.blocks:walk({ Header = enter })
  return entries
end

local function layout(entries)
  local function lay_out(div)
    local class = div.classes[1]
    if class == "html-file" then
      if FORMAT ~= "html" then return {} end
      -- Quarto is slow to parse long tables. nmaplug hides them from it, and then uncovers them.
      local markup = read(div.attributes.path) or ""
      local is_hidden = os.getenv("NMAPLUG_UNCOVERS") and markup:find('^<details class="listing">')
      return pandoc.RawBlock("html", is_hidden and "<!--covered " .. markup .. "-->" or markup)
    elseif class == "league" then
      return league(div)
    elseif FORMAT == "typst" then
      if class == "contents" then return typst("#contents()") end
      if class == "note" then return { typst("#note["), pandoc.Div(div.content), typst("]") } end
      if class == "continued" then
        local image, caption = table.unpack(div.content)
        return { typst("#continued(["), image, typst("], ["), caption, typst("])") }
      end
    elseif FORMAT == "docx" then
      if class == "contents" then
        return pandoc.Blocks({ styled("TOC Heading", "Contents") }) .. entries, false
      end
      if class == "continued" then return word_float(div, "Image Caption"), false end
      if class == "note" then
        return div.content:walk({
          Para = function(text) return styled("Small Print", text.content) end,
          Plain = function(text) return styled("Small Print", text.content) end,
        }), false
      end
    end
  end
  -- A sentence that leads into a block of code stays on its page.
  local function keep_with_code(blocks)
    for place = #blocks - 1, 1, -1 do
      if blocks[place].t == "Para" and blocks[place + 1].t == "CodeBlock" then
        if FORMAT == "docx" then blocks[place] = styled("Body Text Kept", blocks[place].content) end
        if FORMAT == "typst" then
          blocks[place] = pandoc.Div({ blocks[place] }, { ["typst:sticky"] = "true" })
        end
      end
    end
    return blocks
  end
  local unwrap = FORMAT == "docx" and word_unwrap or nil
  return { traverse = "topdown", Blocks = keep_with_code, Div = lay_out, Table = unwrap }
end

-- A large table waits as text in a code block, because Quarto is slow to pass over its cells.
local function read_cells(block)
  if block.classes:includes("cells") then return pandoc.read(block.text, "markdown-smart").blocks end
end

function Pandoc(document)
  check_results(document.meta)
  if FORMAT == "typst" then document.blocks = typst_opening(document.meta) .. document.blocks end
  local entries = FORMAT == "docx" and word_entries(document)
  document.blocks = document.blocks
    :walk({ CodeBlock = read_cells })
    :walk({ Para = embolden_number, Plain = embolden_number, Table = style_cells })
    :walk(layout(entries))
    :walk(tokens)
  for _, key in ipairs({ "title", "subtitle", "pagetitle", "author-meta" }) do
    local value = document.meta[key]
    if value then document.meta[key] = pandoc.Inlines(value):walk(tokens) end
  end
  return document
end
