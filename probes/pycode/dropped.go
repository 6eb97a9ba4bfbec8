package pycode

import (
	"slices"
	"strings"
)

// droppedIn has the modules that each Python removed from its standard library, by PEP 594 and
// its release notes. distutils is left out, since setuptools stands in for it.
var droppedIn = map[string]string{
	"3.10": "formatter parser symbol",
	"3.11": "binhex",
	"3.12": "asynchat asyncore imp smtpd",
	"3.13": "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap nis nntplib ossaudiodev pipes sndhdr spwd sunau telnetlib uu xdrlib",
}

// Dropped is a module of the standard library that the code cannot do without, and Python Since no longer has.
type Dropped struct{ Module, Since string }

func droppedImports(scripts []*Script, own *OwnModules) (dropped []Dropped) {
	since := map[string]string{}
	for python, modules := range droppedIn {
		for module := range strings.FieldsSeq(modules) {
			since[module] = python
		}
	}
	for _, s := range scripts {
		find := own.finder(s)
		for _, u := range s.uses {
			one := Dropped{Top(u.Module), since[Top(u.Module)]}
			if one.Since == "" || u.guarded || slices.Contains(dropped, one) {
				continue
			}
			if _, isOwn := find(u.Import); !isOwn {
				dropped = append(dropped, one)
			}
		}
	}
	return dropped
}
