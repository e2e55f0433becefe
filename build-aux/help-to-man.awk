# Copies a man page, and puts a command's --help in place of its lines @OPTIONS@ and @EXAMPLES@.
# usage: COMMAND --help | awk -v version=VERSION -f help-to-man.awk part=help - part=page PAGE.in

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return (text ~ /^[.']/ ? "\\&" : "") text "\n"
}

function term_and_text(line,    gap) {
    gap = match(line, /  +/)
    if (!gap)
        return ".TP\n.B " roff(line)
    return ".TP\n.B " roff(substr(line, 1, gap - 1)) roff(substr(line, gap + RLENGTH))
}

part == "help" && /^[A-Z][^:]*:$/ {
    heading = substr($0, 1, length($0) - 1)
    if (heading != "Examples")
        options = options ".SS " roff(heading)
    next
}

part == "help" && heading != "" && /^  / {
    match($0, /^ +/)
    indent = RLENGTH
    line = substr($0, indent + 1)
    if (heading == "Examples")
        examples = examples term_and_text(line)
    else if (indent <= 6)
        options = options term_and_text(line)
    else
        options = options (line ~ /^one of:/ ? ".br\n" : "") roff(line)
}

part == "page" {
    # A cross-compiled command cannot be asked.
    fallback = "See\n.BR \\-\\-help .\n"
    sub(/@VERSION@/, version)
    if ($0 == "@OPTIONS@")
        printf "%s", options != "" ? options : fallback
    else if ($0 == "@EXAMPLES@")
        printf "%s", examples != "" ? examples : fallback
    else
        print
}
