package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"

	"github.com/tidwall/gjson"
)

// After a crash, Pi appends to whatever the file ends with: NUL bytes that the file system left, or
// an entry without its end. So a line that is not an entry may still hold whole ones.

// A piece is an entry, or a damaged stretch of a line.
type piece struct {
	// start is counted from the start of the line.
	start int
	text  []byte
	entry gjson.Result
	ok    bool
}

// pieces cuts a line into its entries and what lies around them. A sound line is its only piece.
func pieces(text []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		if entry, ok := parse(text); ok || len(text) == 0 {
			yield(piece{0, text, entry, ok})
			return
		}
		at := 0
		for p := range salvage(text) {
			if p.start > at && !yield(piece{start: at, text: text[at:p.start]}) || !yield(p) {
				return
			}
			at = p.start + len(p.text)
		}
		if at < len(text) {
			yield(piece{start: at, text: text[at:]})
		}
	}
}

// Split cuts a line of a transcript into its whole entries and the damage around them, and loses no byte.
func Split(line []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for p := range pieces(line) {
			if !yield(p.text) {
				return
			}
		}
	}
}

// salvage finds the whole entries in a damaged line. Each takes the white space after it along.
func salvage(text []byte) iter.Seq[piece] {
	const effort, costOfTry = 32, 256 // nested objects are read again for each level, which must end somewhere
	return func(yield func(piece) bool) {
		var decoder jsontext.Decoder
		for at, budget := 0, effort*(len(text)+costOfTry); budget > 0; {
			i := bytes.Index(text[at:], []byte(`{"`))
			if i < 0 {
				return
			}
			start := at + i
			decoder.Reset(bytes.NewBuffer(text[start:]), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
			err := decoder.SkipValue()
			end := start + int(decoder.InputOffset())
			budget -= end - start + costOfTry
			at = start + 1
			if err != nil {
				continue
			}
			at = end
			rest := bytes.TrimLeft(text[end:], " \t\r\n")
			if len(rest) > 0 && bytes.ContainsAny(rest[:1], ",]}") {
				continue // it is a value inside a torn entry
			}
			whole := text[start : len(text)-len(rest)]
			if entry, ok := parse(whole); ok && standsAlone(entry) && !yield(piece{start, whole, entry, true}) {
				return
			}
		}
	}
}

// standsAlone tells an entry from a part of a message, which has a type too.
func standsAlone(entry gjson.Result) bool {
	return entry.Get("parentId").Exists() || entry.Get("timestamp").Exists() || entry.Get("message").IsObject() || entry.Get("type").Str == "session"
}
