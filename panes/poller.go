package panes

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// poller reads and writes a set of ptys from one goroutine. However many of them flood, they take
// one thread between them, and the rest of the server stays responsive.
type poller struct {
	wakeR, wakeW *os.File // a byte in this pipe says that set has changed, and its end stops the loop
	done         chan struct{}
	pausedAt     atomic.Pointer[time.Time]

	mu    sync.Mutex
	set   map[*Pane]unix.PollFd
	woken bool
}

func newPoller() (*poller, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("start the pane reader: %w", err)
	}
	l := &poller{wakeR: r, wakeW: w, done: make(chan struct{}), set: map[*Pane]unix.PollFd{}}
	go l.run()
	return l, nil
}

func (l *poller) close() {
	_ = l.wakeW.Close()
	<-l.done
	_ = l.wakeR.Close()
}

// watch adds p to the set, or changes whether p has something to write.
func (l *poller) watch(p *Pane, fd int, write bool) {
	events := int16(unix.POLLIN)
	if write {
		events |= unix.POLLOUT
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.set[p] = unix.PollFd{Fd: int32(fd), Events: events}
	l.wake()
}

// remove takes p out of the set. The loop may still call p once more.
func (l *poller) remove(p *Pane) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.set, p)
	l.wake()
}

// pauseTime is long enough for a key to reach a program and for a quick echo to reach the screen.
const pauseTime = 2 * time.Millisecond

// pause stops the reading for a moment. Programs that flood then block on their ptys, and leave the cores to others.
// However often it is called, one read follows each pause.
func (l *poller) pause() { l.pausedAt.Store(new(time.Now())) }

func (l *poller) wake() {
	if !l.woken {
		l.woken = true
		_, _ = l.wakeW.Write([]byte{0})
	}
}

func (l *poller) run() {
	defer close(l.done)
	buf := make([]byte, readSize)
	fds, panes := []unix.PollFd{{Fd: int32(l.wakeR.Fd()), Events: unix.POLLIN}}, []*Pane(nil)
	for {
		if _, err := unix.Poll(fds, -1); err != nil {
			continue
		}
		for i, p := range panes {
			events := fds[i+1].Revents
			if events&unix.POLLOUT != 0 {
				p.flush()
			}
			if events&^unix.POLLOUT != 0 {
				if at := l.pausedAt.Swap(nil); at != nil {
					time.Sleep(pauseTime - time.Since(*at))
				}
				p.read(buf)
			}
		}
		if fds[0].Revents == 0 {
			continue
		}
		if _, err := l.wakeR.Read(buf); err != nil {
			return
		}
		l.mu.Lock()
		fds, panes, l.woken = fds[:1], nil, false
		for p, fd := range l.set {
			fds, panes = append(fds, fd), append(panes, p)
		}
		l.mu.Unlock()
	}
}
