package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"pimux/sessions/api"
	"pimux/sessions/bundle"
	"pimux/sessions/secret"
	"pimux/sessions/view"
)

func (c *cli) export(ctx context.Context, args api.ExportArgs) error {
	if args.Path == "-" {
		return api.Errorf(api.CodeInput, "an export goes to a file, not to standard output; name one")
	}
	v, err := c.view(ctx, args.Session)
	if err != nil {
		return err
	}
	source := bundle.Source{View: *v}
	if !args.NoMask {
		source.Mask = secret.NewMasker(os.Environ(), c.project.Root, api.KeyHistory())
	}
	var write func(context.Context, io.Writer) error
	var ending string
	switch cmp.Or(args.Format, strings.ToLower(strings.TrimPrefix(filepath.Ext(args.Path), "."))) {
	case "html", "htm":
		write, ending = source.HTML, ".html"
	case "markdown", "md":
		write, ending = source.Markdown, ".md"
	default:
		reader := feedReader{cli: c, view: v}
		// A damaged or foreign session goes with the events that it has, and its state says why.
		if source.Events, err = reader.next(ctx, 0, false); err != nil && v.Problem == "" && !v.Foreign {
			return err
		}
		write, ending = source.Archive, ".zip"
	}
	if args.Path == "" {
		if args.Path, err = exportFolder(c.project.Root); err != nil {
			return api.Errorf(api.CodeInput, "%v; name a file to export to", err)
		}
	}
	path, err := exportPath(args, "pimux-"+v.ID, ending)
	if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return api.Errorf(api.CodeInput, "cannot write %s: %v", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _ = file.Cleanup() }() // it does nothing after a success
	if err := write(ctx, file); err != nil {
		return fmt.Errorf("session %s was not exported: %w", v.ID, err)
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	note := "Nothing in it is masked."
	if source.Mask != nil {
		note = fmt.Sprintf("Secrets were masked in %d places; one of an unusual form may remain.", source.Mask.Count)
	}
	return c.print(api.Written{Path: path, Note: "Wrote " + path + ". " + note})
}

// exportFolder makes the folder for exports that were given no name. git ignores it, so that a
// conversation is not committed by mistake and the checkout stays clean.
func exportFolder(project string) (string, error) {
	const folder = ".pi/pimux-exports"
	root, err := os.OpenRoot(project)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	if _, err = root.Lstat(folder + "/.gitignore"); err != nil {
		err = root.WriteFile(folder+"/.gitignore", []byte("*\n"), 0o600)
	}
	return filepath.Join(project, folder), err
}

// exportPath is the file that was asked for, or else a free name in the folder that was.
func exportPath(args api.ExportArgs, name, ending string) (string, error) {
	path, err := filepath.Abs(args.Path)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(path); {
	case err != nil, args.Force && info.Mode().IsRegular():
		return path, nil //nolint:nilerr // creating the file says what is wrong with its folder
	case !info.IsDir():
		return "", fmt.Errorf("%s exists; name another file, or replace a plain one with --force", path)
	}
	for n, free := 2, name; ; n++ {
		if _, err := os.Lstat(filepath.Join(path, free+ending)); err != nil {
			return filepath.Join(path, free+ending), nil //nolint:nilerr // the name is free
		}
		free = fmt.Sprint(name, "-", n)
	}
}

func (c *cli) importBundle(ctx context.Context, args api.ImportArgs) error {
	id, err := bundle.Import(ctx, c.store(), args.Path)
	if err != nil {
		code := api.CodeInput
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EROFS) || ctx.Err() != nil {
			code = api.CodeRefused
		}
		return api.Errorf(code, "%s was not imported: %v", args.Path, err)
	}
	v := c.store().Read(id, view.Full)
	if c.json {
		return c.print(v)
	}
	return c.print(api.Reply{Text: fmt.Sprintf("%s\nIt is imported as %s, to be read: see `pimux result %[2]s` and `pimux show %[2]s MEMBER`.", v.Progress(), id)})
}
