package panes

import (
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"pimux/panes/vt"
)

const (
	minCompress   = 128 << 10 // of a pane's scrollback; less is not worth a wake-up
	compressDelay = 250 * time.Millisecond
	floodBytes    = 256 << 10 // more output than this in compressDelay would soon push out what was compressed
	minRelease    = 1 << 20   // less is left to the collector's own pace
)

// compressSoon has the scrollback of all panes compressed shortly. Only output leads here, so an
// idle hub has no timer.
func (h *Hub) compressSoon() {
	if !h.compressing.Swap(true) {
		time.AfterFunc(compressDelay, h.compress)
	}
}

func (h *Hub) compress() {
	h.mu.Lock()
	panes := slices.Collect(maps.Values(h.panes))
	h.mu.Unlock()

	var compressor vt.Compressor
	total := 0
	for _, p := range panes {
		for n := 1; n > 0; total += n {
			n = p.compressStep(&compressor)
		}
	}
	if total >= minRelease {
		debug.FreeOSMemory()
	}

	h.compressing.Store(false)
	for _, p := range panes {
		p.mu.Lock()
		p.fresh = 0
		if p.term != nil && p.term.Compressible() >= minCompress {
			h.compressSoon()
		}
		p.mu.Unlock()
	}
}

// compressStep holds the lock for one chunk only, so that an echo can pass between two.
func (p *Pane) compressStep(c *vt.Compressor) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.term == nil || p.fresh > floodBytes {
		return 0
	}
	return c.Step(p.term)
}
