package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/sessions/transcript"
	"pimux/ui/cells"
	"pimux/ui/reader"
)

func (c *cli) show(ctx context.Context, args api.ShowArgs) error {
	path, title, err := c.transcriptOf(ctx, args)
	if err != nil {
		return err
	}
	interactive := !c.json && hasTerminal()
	file, err := transcript.Open(path)
	switch {
	case args.Member == "" || !errors.Is(err, fs.ErrNotExist):
		if err != nil {
			return api.BadInput(err)
		}
		defer file.Close()
	case !interactive: // the view waits for the file
		return fmt.Errorf("%s has no conversation yet", title)
	}
	if !interactive {
		return c.printTranscript(ctx, file, path, args.All)
	}
	options := reader.Options{Path: path, Query: args.Find}
	if args.Find != "" {
		hits, err := transcript.Search(ctx, []string{path}, transcript.NewQuery(args.Find), 1)
		if errors.Is(err, transcript.ErrLongQuery) {
			return api.BadInput(err)
		} else if err != nil {
			return err
		} else if len(hits) == 0 {
			return fmt.Errorf("%q is not in %s", args.Find, title)
		}
		options.Offset = hits[0].Offset
	}
	cfg, _ := config.Load(c.project.Root) // the defaults stand in for what is wrong, and doctor names it
	theme := cfg.Theme()
	options.Title = func() (_, _ cells.Line) { return cells.Line{cells.S(title, theme.Title)}, nil }
	return reader.Run(ctx, c.local(), options, theme, cfg.Keymap(), cfg.UI.Mouse)
}

// transcriptOf takes a lone argument for a file, and names the members if it is a session instead.
func (c *cli) transcriptOf(ctx context.Context, args api.ShowArgs) (path, title string, err error) {
	_, missing := os.Stat(args.Target)
	if args.Member == "" && missing == nil {
		return args.Target, filepath.Base(args.Target), nil
	}
	view, err := c.find(ctx, args.Target)
	if args.Member == "" && api.CodeOf(err) == api.CodeInput {
		return "", "", api.Errorf(api.CodeInput, "%q is neither a session nor a file: %v", args.Target, errors.Unwrap(missing))
	} else if err != nil {
		return "", "", err
	}
	var names []string
	for _, m := range view.Members {
		names = append(names, m.Name)
	}
	i := slices.Index(names, args.Member)
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, args.Member) })
	}
	switch {
	case i < 0 && args.Member != "":
		return "", "", api.Errorf(api.CodeInput, "session %s has no member %q; it has %s", view.ID, args.Member, cmp.Or(strings.Join(names, ", "), "none"))
	case i < 0:
		return "", "", api.Errorf(api.CodeInput, "name a member of session %s; it has %s", view.ID, cmp.Or(strings.Join(names, ", "), "none"))
	case view.Dir == "":
		return "", "", fmt.Errorf("session %s is not saved, so it has no transcripts", view.ID)
	}
	return view.Transcript(names[i]), names[i] + " of " + view.ID, nil
}

// printTranscript writes a block at a time, in JSON too, so that it needs little memory.
func (c *cli) printTranscript(ctx context.Context, file *transcript.File, path string, all bool) error {
	items, _, err := file.Branch(0)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	write, end := func(b *transcript.Block) error { return b.Print(out) }, ""
	if c.json {
		head, err := json.Marshal(struct {
			transcript.Header
			Path string `json:"path"`
		}{file.Header, path})
		if err != nil {
			return err
		}
		encoder, comma := json.NewEncoder(out), ""
		encoder.SetEscapeHTML(false)
		fmt.Fprintf(out, "%s,\"blocks\":[\n", head[:len(head)-1])
		write, end = func(b *transcript.Block) error {
			fmt.Fprint(out, comma)
			comma = ","
			return encoder.Encode(b)
		}, "]}\n"
	}
	for _, item := range items {
		for _, b := range file.Read(item) {
			if all || !b.Hidden {
				if err := cmp.Or(ctx.Err(), write(&b)); err != nil {
					return err
				}
			}
		}
	}
	fmt.Fprint(out, end)
	return out.Flush()
}
