package secret

import (
	"encoding/base64"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxNesting is how many encodings, one within another, are seen through.
const maxNesting = 6

// A finder finds keys however they are encoded. It decodes the text and not the keys, so it serves
// for forms and digests too.
type finder struct {
	known *table
	// forms says that whatever has the form of a key counts.
	forms bool
}

func (f finder) find(text string, depth int) []span {
	found := f.known.find(text)
	if f.forms {
		found = append(found, findPEM(text)...)
	}
	at := 0
	for line := range strings.Lines(text) {
		for _, s := range f.findInLine(line, depth) {
			found = append(found, span{at + s.start, at + s.end, s.variable})
		}
		at += len(line)
	}
	if depth > 0 {
		found = append(found, f.findInBase64(text, depth)...)
	}
	return found
}

func (f finder) findInLine(line string, depth int) (found []span) {
	if f.forms {
		found = findForms(line)
	}
	for _, e := range escapings {
		if depth < e.cost {
			continue
		}
		if decoded, shifts := e.decode(line); len(shifts) > 0 {
			for _, s := range f.find(decoded, depth-e.cost) {
				found = append(found, span{shifts.original(s.start), shifts.original(s.end), s.variable})
			}
		}
	}
	return found
}

// An escaping writes some characters as sequences that begin with a sign.
type escaping struct {
	sign byte
	// cost is what it takes of maxNesting. Only JSON nests deeply, and each level multiplies the work.
	cost int
	// unescape decodes the sequence that text begins with. Its size is zero if there is none.
	unescape func(text string) (value string, size int)
}

var escapings = []escaping{{'\\', 1, unescapeBackslash}, {'%', 3, unescapePercent}, {'&', 4, unescapeEntity}}

// A shift says that from an offset on, the decoded text is so many bytes ahead of the original.
type shift struct{ from, by int }

type shifts []shift

func (all shifts) original(offset int) int {
	i, _ := slices.BinarySearchFunc(all, offset+1, func(s shift, at int) int { return s.from - at })
	if i == 0 {
		return offset
	}
	return offset + all[i-1].by
}

func (e escaping) decode(text string) (decoded string, all shifts) {
	var out strings.Builder
	copied := 0
	for at := 0; ; {
		i := strings.IndexByte(text[at:], e.sign)
		if i < 0 {
			break
		}
		at += i
		value, size := e.unescape(text[at:])
		if size > 0 {
			out.WriteString(text[copied:at])
			out.WriteString(value)
			copied = at + size
			all = append(all, shift{out.Len(), copied - out.Len()})
		}
		at += max(1, size)
	}
	if len(all) > 0 {
		out.WriteString(text[copied:])
	}
	return out.String(), all
}

// unescapeBackslash knows JSON's escapes, and a shell's before any sign.
func unescapeBackslash(text string) (value string, size int) {
	if first, ok := hexAfter(text, `\u`, 4); ok {
		if second, ok := hexAfter(text[6:], `\u`, 4); ok && utf16.IsSurrogate(first) {
			return string(utf16.DecodeRune(first, second)), 12
		}
		return string(first), 6
	}
	if len(text) < 2 {
		return "", 0
	}
	if i := strings.IndexByte("nrt", text[1]); i >= 0 {
		return "\n\r\t"[i : i+1], 2
	}
	if isAlnum(text[1]) {
		return "", 0
	}
	return text[1:2], 2
}

func unescapePercent(text string) (value string, size int) {
	if c, ok := hexAfter(text, "%", 2); ok {
		return string([]byte{byte(c)}), 3
	}
	return "", 0
}

func unescapeEntity(text string) (value string, size int) {
	size = strings.IndexByte(text[:min(len(text), 8)], ';') + 1
	value = html.UnescapeString(text[:size])
	if len(value) != 1 || size == 1 {
		return "", 0
	}
	return value, size
}

func hexAfter(text, prefix string, digits int) (rune, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[:digits], 16, 16)
	return rune(n), err == nil
}

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "\n", "", "\r", "")

// findInBase64 finds the runs of Base64, in either alphabet and over wrapped lines, that hold a key.
func (f finder) findInBase64(text string, depth int) (found []span) {
	const shortest, narrowestWrap = 11, 60
	for at := 0; at < len(text); at++ {
		start, lineStart, capitals := at, at, 0
		for ; at < len(text); at++ {
			c := text[at]
			if isUpper(c) {
				capitals++
			}
			if (c == '\n' || c == '\r') && at-lineStart >= narrowestWrap {
				if c == '\n' {
					lineStart = at + 1
				}
			} else if !isWord(c) && c != '+' && c != '/' {
				break
			}
		}
		// Text in Base64 is about half capitals, which spares decoding most names and paths.
		run := strings.TrimRight(text[start:at], "\r\n")
		if len(run) >= shortest && capitals*8 >= len(run) && f.holdsKey(run, depth) {
			padding := len(text[at:]) - len(strings.TrimLeft(text[at:], "="))
			found = append(found, span{start: start, end: start + len(run) + min(padding, 2)})
		}
	}
	return found
}

// holdsKey tries each alignment, since a run may begin with something else, such as a path.
func (f finder) holdsKey(run string, depth int) bool {
	run = toStandardBase64.Replace(run)
	for skip := range 4 {
		data, _ := base64.RawStdEncoding.DecodeString(run[skip:]) // a stray last letter spoils only itself
		if len(f.known.find(string(data))) > 0 || utf8.Valid(data) && len(f.find(string(data), depth/3)) > 0 {
			return true
		}
	}
	return false
}
