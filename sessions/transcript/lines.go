package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"sync"
	"unsafe"

	"github.com/tidwall/gjson"
)

// MaxLine is the longest line that is read. A longer one counts as damaged.
const MaxLine = 64 << 20

// chunkSize fits in a core's cache, so that a search looks at bytes that were just copied there.
const chunkSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// eachChunk passes on the lines that start in [from, to), many at a time, until yield returns
// false. Only the file's last line can lack its newline. A line over MaxLine comes as nil data,
// or from its last NUL byte on if that makes it short enough. The data is valid only during the call.
func eachChunk(r io.ReaderAt, from, to int64, yield func(offset, size int64, data []byte) bool) (err error) {
	pooled := buffers.Get().(*[chunkSize]byte)
	defer buffers.Put(pooled)
	buf := pooled[:]
	if from > 0 {
		if from, err = lineEnd(r, from-1, buf); err != nil {
			return err
		}
	}
	var long []byte
	for from < to {
		n, err := r.ReadAt(buf, from)
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return ignoreEOF(err)
		}
		data := buf[:n]
		if last := to - from - 1; last < int64(n) {
			if i := bytes.IndexByte(data[last:], '\n'); i >= 0 {
				data = data[:int(last)+i+1]
			}
		}
		data = data[:bytes.LastIndexByte(data, '\n')+1]
		size := int64(len(data))
		if size == 0 {
			// Measuring the line first means one allocation of the right size.
			end, err := lineEnd(r, from, buf)
			if err != nil || end == from {
				return err
			}
			if end-from > MaxLine {
				if nul := lastNUL(r, end, buf); nul >= 0 && end-nul > int64(len("\x00\r\n")) {
					from = nul
				}
			}
			data, size = nil, end-from
			if size <= MaxLine {
				if int64(cap(long)) < size {
					long = make([]byte, size)
				}
				n, err := r.ReadAt(long[:size], from)
				if ignoreEOF(err) != nil {
					return err
				}
				data = long[:n]
			}
		}
		// What follows a line without its newline was written since, and is the rest of that line.
		if !yield(from, size, data) || len(data) > 0 && data[len(data)-1] != '\n' {
			break
		}
		from += size
	}
	return nil
}

// lineEnd returns the offset after the first newline at or past from, or the file's end.
func lineEnd(r io.ReaderAt, from int64, buf []byte) (int64, error) {
	for {
		n, err := r.ReadAt(buf, from)
		if i := bytes.IndexByte(buf[:n], '\n'); i >= 0 {
			return from + int64(i) + 1, nil
		}
		from += int64(n)
		if err != nil {
			return from, ignoreEOF(err)
		}
	}
}

// lastNUL returns the offset of the last NUL among the MaxLine bytes before end, or -1.
func lastNUL(r io.ReaderAt, end int64, buf []byte) int64 {
	for from := end - int64(len(buf)); from >= end-MaxLine; from -= int64(len(buf)) {
		n, _ := r.ReadAt(buf, from) // what cannot be read stays part of a line that is too long
		if bytes.IndexByte(buf[:n], 0) >= 0 {
			return from + int64(bytes.LastIndexByte(buf[:n], 0))
		}
	}
	return -1
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type line struct {
	offset, size int64
	number       int32  // counted from where the reading began
	text         []byte // nil if the line is too long
}

// whole is false for the file's last line while that has no newline.
func (l line) whole() bool { return l.text == nil || bytes.HasSuffix(l.text, []byte("\n")) }

// eachLine passes on the lines that start in [from, to) and are not blank.
func eachLine(r io.ReaderAt, from, to int64, yield func(line) bool) error {
	var number int32
	return eachChunk(r, from, to, func(offset, size int64, data []byte) bool {
		if data == nil {
			number++
			return yield(line{offset, size, number, nil})
		}
		for text := range bytes.Lines(data) {
			number++
			if len(trim(text)) > 0 && !yield(line{offset, int64(len(text)), number, text}) {
				return false
			}
			offset += int64(len(text))
		}
		return true
	})
}

func trim(text []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))) }

// parse reports whether a line is an entry: a JSON object with a type. Lines run to megabytes, so
// the result shares the line's memory, and strings taken from it must be copied to outlive that.
func parse(text []byte) (gjson.Result, bool) {
	text = trim(text)
	if len(text) == 0 || text[0] != '{' || !valid(text) {
		return gjson.Result{}, false
	}
	entry := gjson.Parse(unsafe.String(&text[0], len(text)))
	return entry, entry.Get("type").Type == gjson.String
}

// valid leaves lines that may nest deeply to jsontext: it is slower, but it limits the depth,
// where gjson would overflow the stack.
func valid(text []byte) bool {
	const deep = 100_000
	if len(text) > deep && bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > deep {
		return jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	}
	return gjson.ValidBytes(text)
}
