package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"pimux/sessions/api"
	"pimux/ui/cells"
	"pimux/ui/diagram"
)

func (c *cli) graph(ctx context.Context, args api.GraphArgs) error {
	d, err := call(ctx, c, api.Graph, args)
	if err != nil {
		return err
	}
	if c.json || args.Mermaid {
		return c.print(d)
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // zero in a pipe
	nodes := make([]diagram.Node, len(d.Tasks))
	for i, t := range d.Tasks {
		state := cells.Glyph(string(t.Status)) + " " + cells.Word(string(t.Status))
		nodes[i] = diagram.Node{
			ID: t.ID, After: t.DependsOn, Title: cells.Line{cells.S(t.ID, tcell.StyleDefault)}, Detail: cells.Line{cells.S(state, tcell.StyleDefault)},
		}
	}
	lines := []string{d.Headline()}
	for _, line := range diagram.Draw(nodes, cmp.Or(width, 100), tcell.StyleDefault) {
		lines = append(lines, line.String())
	}
	_, err = fmt.Println(printable(strings.Join(lines, "\n")))
	return err
}
