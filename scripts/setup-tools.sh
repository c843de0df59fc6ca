#!/bin/sh
# Installs whichever of the named programs are missing, through the system's package manager.
set -eu
PATH=$PATH:${CREW_SETUP_SYSTEM_PATH-/usr/sbin:/sbin}

present() {
  case $1 in
    chromium) present chromium-browser || present google-chrome || [ -d "/Applications/Google Chrome.app" ] ||
      command -v chromium >/dev/null ;;
    # Tests see only the system's Python, whatever pyenv puts first.
    python3-venv) PATH=/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin python3 -c 'import ensurepip' 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

package_of() {
  case $manager:$1 in
    *:bwrap) echo bubblewrap ;;
    apt-get:gpg | apt-get:gpg-agent | apt-get:redis-server) echo "$1" ;;
    dnf:gpg*) echo gnupg2 ;;
    zypper:gpg*) echo gpg2 ;;
    *:gpg*) echo gnupg ;;
    *:redis-server) echo redis ;;
    dnf:ps | pacman:ps) echo procps-ng ;;
    *:ps) echo procps ;;
    dnf:ip) echo iproute ;;
    *:ip) echo iproute2 ;;
    *:unshare | *:nsenter) echo util-linux ;;
    dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
    apt-get:python3-venv) echo python3-venv ;;
    pacman:python3-venv) echo python ;;
    *:python3-venv) echo python3 ;;
    *:systemd-analyze) echo systemd ;;
    pacman:ssh* | brew:ssh*) echo openssh ;;
    *:sshd) echo openssh-server ;;
    dnf:ssh | zypper:ssh) echo openssh-clients ;;
    *:ssh) echo openssh-client ;;
    pacman:gh | apk:gh) echo github-cli ;;
    brew:chromium) echo google-chrome ;;
    *) echo "$1" ;;
  esac
}

missing=
for program; do present "$program" || missing="$missing $program"; done
[ -n "$missing" ] || exit 0

manager=
for candidate in apt-get dnf pacman apk zypper brew; do
  if present "$candidate"; then
    manager=$candidate
    break
  fi
done

case $manager in
  apt-get) install="env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends" ;;
  dnf) install="dnf install -y" ;;
  pacman) install="pacman -S --needed --noconfirm" ;;
  apk) install="apk add" ;;
  zypper) install="zypper --non-interactive install" ;;
  brew) install="brew install" ;;
  *)
    echo "No known package manager is here. Install these, then try again:$missing" >&2
    exit 1
    ;;
esac

packages=
for program in $missing; do packages="$packages $(package_of "$program")"; done
sudo=
[ "$manager" = brew ] || [ "$(id -u)" = 0 ] || sudo="sudo "
command="$sudo$install$packages"
[ "$manager" != apt-get ] || command="${sudo}apt-get update && $command"

give_up() {
  printf 'Still missing:%s. To install, run:\n  %s\n' "$missing" "$command" >&2
  exit 1
}

if [ -n "$sudo" ]; then
  present sudo || give_up
  if [ -t 0 ] && [ -t 2 ]; then
    printf 'Missing:%s. Run this?\n  %s\n[y/N] ' "$missing" "$command" >&2
    read -r answer || give_up
    case $answer in [yY]*) ;; *) give_up ;; esac
  else
    sudo -n true 2>/dev/null || give_up
  fi
fi

echo "Installing$packages" >&2
# One broken source fails the update, yet the others may hold all that is needed.
[ "$manager" != apt-get ] || ${sudo}apt-get update >&2 || true
# One package that the system lacks fails the whole command, so the rest get a second chance.
$sudo $install $packages >&2 || for package in $packages; do $sudo $install "$package" >&2 || true; done

left=
for program in $missing; do present "$program" || left="$left $program"; done
missing=$left
[ -z "$missing" ] || give_up
