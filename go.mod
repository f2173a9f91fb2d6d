module pimux

go 1.27

require (
	github.com/BurntSushi/toml v1.6.0
	github.com/alecthomas/chroma/v3 v3.1.1
	github.com/bmatcuk/doublestar/v4 v4.10.9
	github.com/creachadair/jrpc2 v1.3.6
	github.com/creachadair/tomledit v0.0.29
	github.com/creack/pty v1.1.24
	github.com/fsnotify/fsnotify v1.10.1
	github.com/gdamore/tcell/v2 v2.13.10
	github.com/gofrs/flock v0.13.2
	github.com/google/jsonschema-go v0.4.4
	github.com/google/renameio/v2 v2.0.2
	github.com/mattn/go-runewidth v0.0.34
	github.com/netresearch/go-cron v0.19.0
	github.com/rivo/tview v0.42.0
	github.com/rivo/uniseg v0.4.7
	github.com/sahilm/fuzzy v0.1.3
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.1.0
	github.com/tidwall/gjson v1.22.1
	github.com/yuin/goldmark/v2 v2.1.17
	go.yaml.in/yaml/v4 v4.0.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/clipperhouse/uax29/v2 v2.7.0 // indirect
	github.com/cpuguy83/go-md2man/v2 v2.0.7 // indirect
	github.com/creachadair/mds v0.32.0 // indirect
	github.com/dlclark/regexp2/v2 v2.18.0 // indirect
	github.com/gdamore/encoding v1.0.1 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/lucasb-eyer/go-colorful v1.5.0 // indirect
	github.com/russross/blackfriday/v2 v2.1.0 // indirect
	github.com/tidwall/match v1.2.3 // indirect
	github.com/tidwall/pretty v1.4.0 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)

tool github.com/cpuguy83/go-md2man/v2
