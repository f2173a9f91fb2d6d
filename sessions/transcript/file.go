// Package transcript reads Pi's session files (docs/session-format.md in Pi's package, versions 1
// to 3): the active branch as readable blocks, usage totals, and search. It never writes to a file
// and never holds more of one than its longest line.
package transcript

import (
	"fmt"
	"os"

	"github.com/tidwall/gjson"
)

// A Header is the first entry of a session file. It is zero if that line is lost.
type Header struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Dir     string `json:"cwd"`
}

// A File is an open transcript. Read may be called from any goroutine at any time, and the other
// methods from one goroutine at a time.
type File struct {
	Header
	file  *os.File
	index index
}

// headerWindow is how far into a file its first entry may start.
const headerWindow = 1 << 20

// Open opens a transcript and reads only its start. An empty file is an empty conversation.
func Open(path string) (*File, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	empty, found := true, false
	err = eachLine(file, 0, headerWindow, func(l line) bool {
		empty = false
		for p := range pieces(l.text) {
			kind := p.entry.Get("type").Str
			if kind == "session" {
				f.Header = Header{field(p.entry, "id"), max(1, int(p.entry.Get("version").Int())), field(p.entry, "cwd")}
			}
			found = found || p.ok && (kind == "session" || kind == "message" || p.entry.Get("parentId").Exists())
		}
		return !found
	})
	if err == nil && !empty && !found {
		err = fmt.Errorf("%s is not a Pi session file: it has no session entries as JSON Lines in UTF-8", path)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// openRegular looks before it opens, because opening a named pipe blocks.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}

// Close releases the file.
func (f *File) Close() { _ = f.file.Close() } // nothing was written

// Stale reports whether the file was replaced, cut or rewritten, so that it must be opened again.
// Pi rewrites a file in place when it migrates an old version.
func (f *File) Stale() bool {
	open, err := f.file.Stat()
	if err != nil || open.Size() < f.index.end {
		return true
	}
	if now, err := os.Stat(f.file.Name()); err == nil && !os.SameFile(open, now) {
		return true
	}
	if f.index.end == 0 {
		return false
	}
	var last [1]byte
	_, err = f.file.ReadAt(last[:], f.index.end-1)
	return err != nil || last[0] != '\n'
}

// Branch returns the conversation, oldest first: the path from the root to the last entry, and
// every damaged line. With a positive through, it is the newest path that passes the entry at that
// offset, and active tells whether that is the conversation. Each call reads only what is new.
func (f *File) Branch(through int64) (items []Item, active bool, err error) {
	if err := f.index.scan(f.file); err != nil {
		return nil, false, err
	}
	leaf := f.index.leaf(through)
	return f.index.path(leaf), leaf == f.index.leaf(0), nil
}

// Tail returns the end of the conversation, enough for a screen, whatever the file's size.
func (f *File) Tail() ([]Item, error) {
	info, err := f.file.Stat()
	if err != nil {
		return nil, err
	}
	const enough, widest = 100, 16 << 20
	for window := int64(256 << 10); ; window *= 4 {
		from := max(0, info.Size()-window)
		tail := index{end: from, partial: from > 0}
		if err := tail.scan(f.file); err != nil {
			return nil, err
		}
		if items := tail.path(tail.leaf(0)); len(items) >= enough || from == 0 || window >= widest {
			return items, nil
		}
	}
}

// Read returns an item's blocks, with each tool's result joined to its call.
func (f *File) Read(item Item) []Block {
	var blocks []Block
	pending := map[string][]int{} // some providers give several calls one id
	for _, ref := range item {
		for _, b := range f.read(ref) {
			if calls := pending[b.call]; len(calls) > 0 && !b.Pending {
				blocks[calls[0]].answer(b)
				pending[b.call] = calls[1:]
				continue
			}
			if b.Pending && b.call != "" {
				pending[b.call] = append(pending[b.call], len(blocks))
			}
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (f *File) read(ref ref) []Block {
	var entry gjson.Result
	ok := ref.class != classDamaged
	if ok {
		data := make([]byte, ref.size)
		n, _ := f.file.ReadAt(data, ref.offset) // a short read does not parse, and is marked below
		entry, ok = parse(data[:n])
	}
	if !ok {
		return []Block{damage(ref)}
	}
	return decode(entry, ref.offset)
}

func damage(ref ref) Block {
	b := Block{Kind: Damaged, Offset: ref.offset, Title: "damaged line skipped", Failed: true}
	if ref.lines > 1 {
		b.Title = fmt.Sprintf("%d damaged lines skipped", ref.lines)
	} else if ref.shared {
		b.Title = "damaged part of a line skipped"
	}
	if ref.line > 0 {
		b.Subject = fmt.Sprintf("at line %d", ref.line)
	}
	if ref.size > MaxLine {
		b.Subject += fmt.Sprintf(" (longer than %d MB)", MaxLine>>20)
	}
	return b
}
