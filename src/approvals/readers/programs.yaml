# Programs and POSIX builtins that only read. An entry must hold for the GNU, BSD and BusyBox programs of its name.
# docs/approvals.md explains the keys.

# No argument makes these write or run anything.
always: [
  ":", "true", "false", arch, b2sum, basename, break, bzcat, cal, cat, cd, cksum, cmp, col, colrm, column, comm, continue,
  cut, df, diff, dirname, dirs, du, echo, egrep, expand, expr, factor, fgrep, findmnt, fmt, fold, free, getconf, getent,
  grep, groups, head, hexdump, id, join, last, locale, locate, logname, look, ls, lsb_release, lsblk, lscpu, lsmod, lspci,
  lsusb, md5, md5sum, netstat, nl, nproc, numfmt, od, paste, pgrep, pidof, popd, pr, printenv, ps, pstree, pushd, pwd,
  readelf, readlink, realpath, rev, seq, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, shasum, sleep, strings, sum,
  sw_vers, tac, tail, tr, tsort, tty, type, uname, unexpand, uptime, users, vm_stat, vmstat, w, wc, whereis, which, who,
  whoami, xzcat, zcat, jq, yes, bc, zipinfo, lsattr, tput cols, tput lines,
  git check-attr, git check-ignore, git cherry, git count-objects, git describe, git for-each-ref,
  git ls-files, git ls-tree, git merge-base, git name-rev, git rev-parse, git show-branch, git show-ref, git status,
  git version, git worktree list, git submodule status, git config get, git config list, git remote get-url,
  docker ps, docker images, docker logs, docker inspect, docker version, docker info, docker top, docker port,
  docker container ls, docker image ls, docker network ls, docker volume ls, docker compose ps, docker compose logs,
  docker stats, docker history, docker image inspect, docker container inspect, docker compose ls, docker compose version,
  docker system df, rustup toolchain list, dpkg-query,
]

# With `--version` as their only argument.
versions: [
  bash, bun, cargo, clang, cmake, curl, deno, docker, dotnet, gcc, g++, gh, git, java, make, node, npm, perl, php, pip,
  pip3, pwsh, python, python3, ruby, rustc, rustup, tsc, uv, zsh, az, aws, conda, gdb, javac, mvn, ninja, terraform, winget,
]

programs:
  awk: &awk { check: awk, only: [], values: [-F, -v] }
  gawk: *awk
  mawk: *awk
  base64: { only: [-d, -D, --decode], values: [-w, --wrap], max_operands: 1 }
  date: { check: date, only: [-u, -R, -I, --utc, --iso-8601, --rfc-3339, -Iseconds], values: [-d, -r, --date, --reference] }
  fd: &fd { except: [-x, -X, -l, --exec, --exec-batch, --list-details] }
  fdfind: *fd
  file: { except: [-C, -p, --compile, --preserve-date] }
  find:
    check: find
    except: [-delete, -fls, -fprint, -fprint0, -fprintf, -files0-from, -exec, -execdir, -ok, -okdir]
    values: [
      -name, -iname, -path, -ipath, -wholename, -iwholename, -regex, -iregex, -lname, -ilname, -type, -xtype, -user, -group,
      -uid, -gid, -perm, -size, -mtime, -atime, -ctime, -mmin, -amin, -cmin, -newer, -anewer, -cnewer, -newermt, -maxdepth,
      -mindepth, -inum, -links, -samefile, -printf, -fstype, -regextype, -used, -context,
    ]
  history: { only: [] }
  hostname: { only: [-f, -s, -d, -i, -I, -A, --fqdn, --short], max_operands: 0 }
  ifconfig: { only: [-a], max_operands: 1 }
  ip: { only: ["-4", "-6", -br, -brief, -c, -j, -o], max_operands: 0, subcommands: true }
  ip a: &bare { only: [], max_operands: 0 }
  ip addr: &lists { only: [], max_operands: 0, subcommands: true }
  ip addr show: {}
  ip link: *lists
  ip link show: {}
  ip route: *lists
  ip route show: {}
  jobs: { only: [-l, -p, -r, -s] }
  journalctl:
    only: [-b, -e, -f, -k, -r, -x, --no-pager, --user]
    values: [-u, -n, -p, -o, --unit, --lines, --since, --until]
  less: { only: [-F, -N, -R, -S, -X, -r], max_operands: 0 }
  more: *bare
  gzip -dc: &unpacks { only: [] }
  gzip -cd: *unpacks
  gzip -l: *unpacks
  gunzip -c: *unpacks
  shopt: { only: [-o, -p, -q] }
  lsof: { check: lsof, only: [-i, -n, -P, -t, -a, -iTCP, -iUDP, "-sTCP:LISTEN"], values: [-p, -u, -c] }
  mount: { only: [-l, -v], values: [-t], max_operands: 0 }
  printf: { check: printf }
  read: { check: read, only: [-r], values: [-d] }
  rg: { except: [--pre, --hostname-bin], values: [-e, -g, -t, -A, -B, -C, -m, --glob, --regexp, --type] }
  sed:
    check: sed
    only: [-n, -E, -r, -s, -u, -z, --quiet, --silent, --regexp-extended, --null-data, --posix]
    values: [-e, --expression]
  set: *bare
  alias: { only: [-p], max_operands: 0 }
  shuf: { except: [-o, --output], values: [-n, -i] }
  sort: { except: [-o, --output, --compress-program], values: [-t, -k] }
  ss: { except: [-K, -D, --kill, --diag] }
  stat: { check: stat }
  tar: { check: tar, only: [-t, -v, -z, -j, -J, --list], values: [-f] }
  test: { check: test }
  top: { only: [-b, -c], values: [-n, -l, -p, -u], max_operands: 0 }
  tree: { except: [-o, -R] }
  uniq: { max_operands: 1, values: [-f, -s, -w] }
  unzip -l: { only: [] }
  xxd: { only: [-p, -b, -i, -u], values: [-l, -s, -c, -g], max_operands: 1 }
  command -v: {}
  command -V: {}
  crontab -l: *bare
  umask: *bare
  ulimit: { only: [-a, -c, -n, -s, -u, -v, -H, -S], max_operands: 0 }
  dmesg: { only: [-H, -T, -k, -x], values: [-l, --level], max_operands: 0 }
  nvidia-smi: { only: [-L, -q], values: [--query-gpu, --format], max_operands: 0 }
  apt list: { only: [-a, --installed, --upgradable] }
  dpkg -l: { only: [] }
  dpkg -L: { only: [] }
  dpkg -s: { only: [] }
  dpkg -S: { only: [] }

  git: { only: [-P, --no-pager, --no-optional-locks], values: [-C], max_operands: 0, subcommands: true }
  git log: &log { except: [--output, --ext-diff, --help], values: [-n, -S, -G, --grep, --author, --since, --until] }
  git diff: *log
  git diff-tree: *log
  git rev-list: *log
  git shortlog: *log
  git show: *log
  git range-diff: *log
  git annotate: *log
  git blame: *log
  git cat-file: { only: [-p, -t, -s, -e] }
  git grep: { except: [-O, --open-files-in-pager, --help], values: [-e] }
  git branch: &branches
    only: [-a, -r, -v, --all, --remotes, --verbose, --show-current, --no-color, --color, --list, --merged, --no-merged]
    values: [--sort, --format, --contains, --points-at]
    max_operands: 0
    subcommands: true
  git branch --list: { only: [-a, -r, -v] }
  git branch --merged: &merged { only: [-a, -r, -v, --all, --remotes], values: [--sort, --format], max_operands: 1 }
  git branch --no-merged: *merged
  git symbolic-ref: { only: [-q, --quiet, --short], max_operands: 1 }
  git tag: { only: [-n], values: [--sort, --contains, --points-at], max_operands: 0, subcommands: true }
  git tag -l: &tags { only: [-n], values: [--sort] }
  git tag --list: *tags
  git remote: { only: [-v, --verbose], max_operands: 0, subcommands: true }
  git reflog:
    { only: ["-0", "-1", "-2", "-3", "-4", "-5", "-6", "-7", "-8", "-9", --all, --oneline], values: [-n, --date], max_operands: 0, subcommands: true }
  git reflog show: *log
  git stash list: *log
  git stash show: *log
  git config: { check: git_config, only: [-l, --list, --get, --get-all, --get-regexp, --global, --local, --system, --show-origin], max_operands: 1, subcommands: true }

  gh pr list: &gh { except: [-w, --web] }
  gh pr view: *gh
  gh pr diff: *gh
  gh pr checks: *gh
  gh pr status: *gh
  gh issue list: *gh
  gh issue view: *gh
  gh run list: *gh
  gh run view: *gh
  gh repo view: *gh
  kubectl get: &kubectl
    only: [-A, -f, -w, --all-namespaces, --show-labels, --previous]
    values: [-n, -o, -l, -c, --namespace, --output, --selector, --tail, --since]
  kubectl describe: *kubectl
  kubectl logs: *kubectl
  kubectl top: *kubectl
  kubectl version: { only: [--client] }
  kubectl config current-context: *bare
  kubectl config get-contexts: *bare
  helm list: { only: [-A, -a, --all-namespaces], values: [-n, -o, --namespace] }
  npm ls: &npm { check: plain, only: [-g, -a, --global, --all, --json], values: [--depth] }
  npm list: *npm
  npm -v: *bare
  npm root: *npm
  npm prefix: *npm
  npm config get: *npm
  node -v: *bare
  python -V: *bare
  python3 -V: *bare
  cargo -V: *bare
  rustc -V: *bare
  conda env list: *bare
  conda list: { only: [], values: [-n] }
  pip list: &pip { only: [-v], values: [--format] }
  pip show: *pip
  pip freeze: *pip
  pip3 list: *pip
  pip3 show: *pip
  pip3 freeze: *pip
  go version: *bare
  dotnet --info: *bare
  dotnet --list-sdks: *bare
  dotnet --list-runtimes: *bare
  java -version: *bare
  apt-cache policy: { only: [] }
  apt-cache search: { only: [] }
  apt-cache show: { only: [] }
  brew list: { only: [--versions] }
  go env: { only: [] }
  systemctl: { only: [--no-pager, --user, --failed], max_operands: 0, subcommands: true }
  systemctl status: &systemctl { only: [-l, -a, --no-pager, --user, --all, --failed], values: [-n, --type, --state] }
  systemctl is-active: *systemctl
  systemctl is-enabled: *systemctl
  systemctl list-units: *systemctl

# These run the command that follows their options, which is judged too. Those with `only` add nothing to what it does.
wrappers:
  builtin: { only: [] }
  command: { only: [] }
  env: { only: ["-0"], values: [-u] }
  nice: { only: [], values: [-n] }
  stdbuf: { only: [], values: [-i, -o, -e] }
  time: { only: [-p] }
  timeout: { only: [], values: [-s, -k, --signal, --kill-after], max_operands: 1 }
  xargs:
    only: ["-0", -r, -t, -x, --null, --no-run-if-empty, --verbose]
    values: [-I, -n, -L, -P, -d, -s, --max-args, --max-procs, --delimiter]
  busybox: {}
  doas: { values: [-u] }
  exec: { values: [-a] }
  noglob: {}
  nohup: {}
  setsid: {}
  sudo: { values: [-u, -g, -h, -p, -C, -D, -R, -T, -U, --user, --group, --chdir] }
  wsl: { values: [-d, -u, --distribution, --user, --cd] }

# Used in cmd, and in PowerShell on Windows, ahead of the entries above.
windows:
  always: [cls, dir, driverquery, echo., fc, findstr, rem, systeminfo, tasklist, ver, vol, where, chdir]
  programs:
    date /t: *bare
    time /t: *bare
    time: { check: never }
    ipconfig: { only: [], max_operands: 0, subcommands: true }
    ipconfig /all: *bare
    reg query: {}
    sc query: {}
    set: { check: cmd_set }
    sort: { only: [-n, -r, -u], max_operands: 0 }

# These run commands that are not in the text, or give a name another meaning.
opaque: [
  ".", source, alias, trap, hash, enable, fc, r, parallel, set-alias, new-alias, import-alias, start-process, invoke-history,
]

# A rule of this one word would allow anything, so it is never offered.
interpreters: [
  bun, bunx, deno, dotnet, invoke-command, java, new-object, add-type, node, npx, perl, php, py, pwsh-terminal, python,
  python3, ruby, ssh, start-job, uv, uvx,
]

# Variables with lower-case names that zsh acts on.
special_variables: [
  aliases, argv, builtins, cdpath, commands, dirstack, fignore, fpath, functions, galiases, histchars, mailpath, manpath,
  module_path, modules, nameddirs, options, path, prompt, psvar, saliases, watch, widgets, auto_resume,
]
