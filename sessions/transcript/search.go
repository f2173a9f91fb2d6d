package transcript

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Hit is a block with a match.
type Hit struct {
	Path string `json:"path"`
	// Offset is where the block's entry starts in the file.
	Offset int64     `json:"offset"`
	Time   time.Time `json:"time,omitzero"`
	Kind   Kind      `json:"kind"`
	Title  string    `json:"title"`
	// Text is the line with the first match, cut to the part around it.
	Text string `json:"text"`
}

// segmentSize is the share of a file that one worker searches.
const segmentSize = 8 << 20

type segment struct {
	path     string
	from, to int64
	hits     []Hit
	err      error
}

// Search returns the first hits in the files, on every branch, in the order of paths. It leaves out
// hidden blocks and files that do not exist. An error about one file comes with the others' hits.
func Search(ctx context.Context, paths []string, q *Query, limit int) ([]Hit, error) {
	if len(q.folded) > MaxQuery {
		return nil, ErrLongQuery
	}
	var segments []*segment
	var found atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				segments = append(segments, &segment{err: err})
			}
			continue
		}
		// Segments start in order, so those that have started hold the first hits.
		for from := int64(0); from < info.Size() && found.Load() < int64(limit) && ctx.Err() == nil; from += segmentSize {
			s := &segment{path: path, from: from, to: from + segmentSize}
			segments = append(segments, s)
			workers.Go(func() error {
				s.err = s.search(q, limit)
				found.Add(int64(len(s.hits)))
				return nil
			})
		}
	}
	errs := []error{workers.Wait(), ctx.Err()}
	var hits []Hit
	for _, s := range segments {
		hits = append(hits, s.hits...)
		errs = append(errs, s.err)
	}
	return hits[:min(limit, len(hits))], errors.Join(errs...)
}

func (s *segment) search(q *Query, limit int) error {
	file, err := openRegular(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	return eachChunk(file, s.from, s.to, func(offset, _ int64, data []byte) bool {
		for _, start := range q.candidates(data) {
			for p := range pieces(firstLine(data[start:])) {
				if p.ok {
					s.collect(decode(p.entry, offset+int64(start+p.start)), q, limit)
				}
			}
		}
		return len(s.hits) < limit
	})
}

func (s *segment) collect(blocks []Block, q *Query, limit int) {
	for _, b := range blocks {
		if text, ok := q.excerpt(&b); ok && !b.Hidden && len(s.hits) < limit {
			s.hits = append(s.hits, Hit{s.path, b.Offset, b.Time, b.Kind, b.Title, text})
		}
	}
}

func (q *Query) excerpt(b *Block) (string, bool) {
	const before, after = 40, 160
	text, start, end := q.first(b)
	if start < 0 {
		return "", false
	}
	left := strings.TrimLeft(text[strings.LastIndexByte(text[:start], '\n')+1:start], " \t")
	right, _, _ := strings.Cut(text[end:], "\n")
	if len(left) > before {
		left = "…" + strings.ToValidUTF8(left[len(left)-before:], "")
	}
	if len(right) > after {
		right = strings.ToValidUTF8(right[:after], "") + "…"
	}
	return strings.Clone(left + text[start:end] + right), true
}

// Has reports whether an item has a match. It decodes only the items that may.
func (f *File) Has(item Item, q *Query, hidden bool) bool {
	return slices.ContainsFunc(item, func(r ref) bool {
		if r.class == classDamaged {
			return false
		}
		data := make([]byte, r.size)
		n, _ := f.file.ReadAt(data, r.offset) // what cannot be read has no match
		return len(q.candidates(data[:n])) > 0
	}) && slices.ContainsFunc(f.Read(item), func(b Block) bool { return (hidden || !b.Hidden) && q.Matches(&b) })
}
