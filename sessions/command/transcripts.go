package command

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"pimux/sessions/api"
	"pimux/sessions/server"
	"pimux/sessions/transcript"
)

// idleLimit is how long anything is kept for a client that has stopped asking.
const idleLimit = time.Minute

// transcripts serves conversations a part at a time. The zero value is ready.
type transcripts struct {
	mu        sync.Mutex
	followers map[string]*follower
}

func (t *transcripts) route(r *server.Routes) {
	r.Plain(api.TranscriptFollow, t.Follow)
	r.Plain(api.TranscriptUnfollow, t.Unfollow)
	r.Plain(api.TranscriptRead, ReadTranscript)
	r.Plain(api.TranscriptFind, FindInTranscript)
}

// ReadTranscript handles api.TranscriptRead.
func ReadTranscript(ctx context.Context, args api.ItemsArgs) (blocks [][]transcript.Block, err error) {
	err = eachItem(ctx, args, func(file *transcript.File, _ int, item transcript.Item) bool {
		blocks = append(blocks, file.Read(item))
		return true
	})
	return blocks, err
}

// FindInTranscript handles api.TranscriptFind.
func FindInTranscript(ctx context.Context, args api.FindArgs) (first int, err error) {
	if strings.TrimSpace(args.Text) == "" {
		return 0, errNoText
	}
	query := transcript.NewQuery(args.Text)
	first = -1
	err = eachItem(ctx, args.ItemsArgs, func(file *transcript.File, i int, item transcript.Item) bool {
		if file.Has(item, query, args.Hidden) {
			first = i
		}
		return first < 0
	})
	return first, err
}

func eachItem(ctx context.Context, args api.ItemsArgs, yield func(*transcript.File, int, transcript.Item) bool) error {
	items, err := transcript.Unpack(args.Items)
	if err != nil {
		return api.BadInput(err)
	}
	file, err := transcript.Open(args.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	for i, item := range items {
		if ctx.Err() != nil || !yield(file, i, item) {
			break
		}
	}
	return ctx.Err()
}

// A follower hands a transcript's outlines to one client, each when the client asks for it.
type follower struct {
	asked    chan struct{}
	outlines chan api.Outline
	ctx      context.Context
	stop     context.CancelFunc
}

// Follow handles api.TranscriptFollow. A follower that was idle for too long starts anew.
func (t *transcripts) Follow(ctx context.Context, args api.FollowArgs) (api.Outline, error) {
	f := t.follower(args)
	for asked := f.asked; ; asked = nil {
		select {
		case asked <- struct{}{}:
		case outline := <-f.outlines:
			return outline, nil
		case <-ctx.Done():
			f.stop()
			return api.Outline{}, ctx.Err()
		case <-f.ctx.Done():
			return api.Outline{}, errors.New("the transcript is no longer followed")
		}
	}
}

// Unfollow handles api.TranscriptUnfollow.
func (t *transcripts) Unfollow(_ context.Context, args api.FollowArgs) (api.None, error) {
	// The call that this one ends may arrive after it, and then finds a follower that has stopped.
	args.Path = ""
	t.follower(args).stop()
	return api.None{}, nil
}

func (t *transcripts) follower(args api.FollowArgs) *follower {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.followers[args.Follower]; f != nil {
		return f
	}
	if t.followers == nil {
		t.followers = map[string]*follower{}
	}
	f := &follower{asked: make(chan struct{}), outlines: make(chan api.Outline)}
	f.ctx, f.stop = context.WithCancel(context.Background())
	t.followers[args.Follower] = f
	go func() {
		defer f.stop()
		f.run(args)
		if f.ctx.Err() != nil {
			time.Sleep(time.Second) // for a call that is still on its way
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.followers, args.Follower)
	}()
	return f
}

// run returns when the follower is stopped or has not been asked for idleLimit.
func (f *follower) run(args api.FollowArgs) {
	if !f.awaitCall() {
		return
	}
	path := args.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	o := outliner{ctx: f.ctx, path: filepath.Clean(path), through: args.Through}
	if tail, ok := o.tail(); ok && !f.answer(tail) {
		return
	}
	// Watching the folder also covers a file that is yet to be created, or is replaced.
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		err = watcher.Add(filepath.Dir(o.path))
	}
	outline := o.whole()
	if err != nil {
		if outline.Problem == "" {
			outline.Problem = "not following: " + err.Error()
		}
		if f.answer(outline) {
			<-f.ctx.Done()
		}
		return
	}
	for f.answer(outline) && f.awaitChange(watcher, o.path) {
		outline = o.whole()
	}
}

// answer ends the open call, and waits for the next.
func (f *follower) answer(outline api.Outline) bool {
	select {
	case f.outlines <- outline:
		return f.awaitCall()
	case <-f.ctx.Done():
		return false
	}
}

func (f *follower) awaitCall() bool {
	select {
	case <-f.asked:
		return true
	case <-time.After(idleLimit):
	case <-f.ctx.Done():
	}
	return false
}

func (f *follower) awaitChange(watcher *fsnotify.Watcher, path string) bool {
	for {
		select {
		case <-f.ctx.Done():
			return false
		case <-watcher.Errors: //nolint:errcheck // whatever it is, events were lost
			return true
		case event := <-watcher.Events:
			if filepath.Clean(event.Name) == path {
				return true
			}
		}
	}
}

// An outliner keeps a transcript open until its context ends, and knows which items the client has.
type outliner struct {
	ctx     context.Context
	path    string
	through int64

	file     *transcript.File
	sent     []transcript.Item
	reopened bool
}

func (o *outliner) open() (err error) {
	if o.file != nil {
		if !o.file.Stale() {
			return nil
		}
		o.file.Close()
	}
	o.reopened = true
	o.file, err = transcript.Open(o.path)
	if err == nil {
		context.AfterFunc(o.ctx, o.file.Close) // this also ends a long scan
	}
	return err
}

// tail takes the same time whatever the file's size.
func (o *outliner) tail() (outline api.Outline, ok bool) {
	if o.through > 0 || o.open() != nil {
		return outline, false
	}
	items, err := o.file.Tail()
	if err != nil {
		return outline, false
	}
	return o.changeTo(items), true
}

func (o *outliner) whole() api.Outline {
	var items []transcript.Item
	var active bool
	err := o.open()
	if err == nil {
		items, active, err = o.file.Branch(o.through)
	}
	outline := o.changeTo(items)
	outline.Whole, outline.Aside = true, err == nil && !active
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		outline.Problem = err.Error()
	}
	return outline
}

func (o *outliner) changeTo(items []transcript.Item) api.Outline {
	keep := 0
	for !o.reopened && keep < min(len(items), len(o.sent)) && slices.Equal(items[keep], o.sent[keep]) {
		keep++
	}
	outline := api.Outline{Keep: keep, Items: transcript.Pack(items[keep:]), Reopened: o.reopened}
	o.sent, o.reopened = items, false
	return outline
}
