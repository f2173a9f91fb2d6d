package vt

import (
	"bytes"
	"compress/flate"
	"io"
)

// Compressible returns how many bytes of scrollback a Compressor could still work on.
func (t *Terminal) Compressible() int {
	return max(0, len(t.history.chunks)-1-t.history.small) * chunkSize
}

// A Compressor shrinks scrollback, which changes nothing that a terminal shows. It holds about a
// megabyte, so one should serve many terminals and then be dropped. The zero value is ready for use.
type Compressor struct {
	writer *flate.Writer
	out    bytes.Buffer
}

// Step compresses the oldest plain chunk of t's scrollback, in well under a millisecond, and
// returns the chunk's size. It returns 0 when there is nothing to do.
func (c *Compressor) Step(t *Terminal) int {
	if t.Compressible() == 0 {
		return 0
	}
	// The level is valid and the output is a buffer, so nothing here can fail.
	if c.writer == nil {
		c.writer, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	h := &t.history
	chunk := &h.chunks[h.small]
	c.out.Reset()
	c.writer.Reset(&c.out)
	_, _ = c.writer.Write(chunk.data)
	_ = c.writer.Close()
	chunk.data = bytes.Clone(c.out.Bytes())
	h.small++
	return chunk.size
}

// plain returns the rows of chunk i as push wrote them.
func (h *history) plain(i int) []byte {
	c := h.chunks[i]
	if i >= h.small {
		return c.data
	}
	data := make([]byte, c.size)
	n, _ := io.ReadFull(flate.NewReader(bytes.NewReader(c.data)), data) // a chunk is seldom full
	return data[:n]
}
