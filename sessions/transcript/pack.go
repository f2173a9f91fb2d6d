package transcript

import (
	"encoding/binary"
	"errors"
)

// Damaged reports whether the item stands for lines that are no entries.
func (it Item) Damaged() bool { return it[0].class == classDamaged }

// Pack encodes items for the socket, in about ten bytes an entry.
func Pack(items []Item) (data []byte) {
	for _, item := range items {
		data = binary.AppendUvarint(data, uint64(len(item)))
		for _, r := range item {
			for _, n := range [...]int64{r.offset, r.size, int64(r.line), int64(r.lines), int64(r.class)} {
				data = binary.AppendUvarint(data, uint64(n))
			}
		}
	}
	return data
}

// Unpack returns the items that Pack was given.
func Unpack(data []byte) (items []Item, err error) {
	next := func() int64 {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > 1<<60 {
			err = errPacked
			return 0
		}
		data = data[size:]
		return int64(n)
	}
	for len(data) > 0 {
		count := next()
		if count == 0 || count > int64(len(data)) {
			return nil, errPacked
		}
		item := make(Item, count)
		for i := range item {
			r := ref{offset: next(), size: next(), line: int32(next()), lines: int32(next()), class: class(next())}
			if err != nil || r.size > MaxLine && r.class != classDamaged {
				return nil, errPacked
			}
			item[i] = r
		}
		items = append(items, item)
	}
	return items, nil
}

var errPacked = errors.New("these are not the items of a transcript")
