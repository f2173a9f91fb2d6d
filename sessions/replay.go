package sessions

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// MaxRecord bounds a line of the journal, in bytes.
const MaxRecord = 256 << 20

// ErrLongRecord is the refusal to read or write a longer one.
var ErrLongRecord = fmt.Errorf("the record is longer than the limit of %d MiB", MaxRecord>>20)

// readLine returns a line that holds until the next read.
func readLine(reader *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := reader.ReadSlice('\n')
		size += len(part)
		switch {
		case size > MaxRecord:
			return nil, ErrLongRecord
		case errors.Is(err, bufio.ErrBufferFull):
			parts = append(parts, bytes.Clone(part))
		case parts == nil || err != nil:
			return part, err
		default:
			return slices.Concat(append(parts, part)...), nil
		}
	}
}

// Replay reads a journal and returns the state and the size of the whole records. A last line
// without its end was never acknowledged, and is ignored. Any other damage is an error, which
// comes with the state up to that line. visit, if not nil, sees each record before it is applied.
func Replay(r io.Reader, visit func(*State, Record)) (*State, int64, error) {
	s, size := New(Header{}), int64(0)
	reader := bufio.NewReaderSize(r, 64<<10)
	for n := 1; ; n++ {
		line, err := readLine(reader)
		if errors.Is(err, io.EOF) {
			return s, size, nil
		}
		var record Record
		if err == nil {
			err = json.Unmarshal(line, &record)
		}
		if record.Header != nil && record.Header.Format > Format {
			return s, size, fmt.Errorf("it has format %d, and this pimux reads up to %d: upgrade pimux", record.Header.Format, Format)
		}
		if err == nil && visit != nil {
			visit(s, record)
		}
		if err == nil {
			err = s.Apply(record)
		}
		if err != nil {
			return s, size, fmt.Errorf("line %d is damaged: %w", n, err)
		}
		size += int64(len(line))
	}
}
