// A user with an empty home folder, no account and a scripted model, who runs the real clients.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { Model } from './model.js';

assert.ok(process.env.PWSH_TERMINAL_BIN, 'set PWSH_TERMINAL_BIN to the path of a built pwsh-terminal');
export const PROGRAM = resolve(process.env.PWSH_TERMINAL_BIN);

/** How each client is pointed at the model, with its telemetry and update checks off, and given one prompt. */
export const CLIENTS = {
  'claude-code': (user) => {
    Object.assign(user.env, {
      ANTHROPIC_BASE_URL: user.model.url,
      ANTHROPIC_API_KEY: 'scripted',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    });
    return ['claude', '--print', 'Go', '--allowedTools', 'mcp__pwsh-terminal', '--permission-mode', 'default'];
  },
  codex: (user) => {
    user.write(
      '.codex/config.toml',
      `model = "scripted"
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      feedback.enabled = false
      features = { plugins = false, apps = false }
      model_providers.scripted = { name = "scripted", base_url = "${user.model.url}/v1", wire_api = "responses" }\n`,
    );
    const approve = 'mcp_servers.pwsh-terminal.default_tools_approval_mode="approve"';
    return ['codex', 'exec', '--skip-git-repo-check', '--config', approve, 'Go'];
  },
  gemini: (user) => {
    user.write('.gemini/settings.json', {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { useRipgrep: false },
    });
    user.write('.gemini/trustedFolders.json', { [user.project]: 'TRUST_FOLDER' });
    Object.assign(user.env, { GOOGLE_GEMINI_BASE_URL: user.model.url, GEMINI_API_KEY: 'scripted' });
    return ['gemini', '--model', 'gemini-2.5-flash', '--approval-mode', 'yolo', '--prompt', 'Go'];
  },
  pi: (user) => {
    const models = [{ id: 'scripted' }];
    const scripted = { baseUrl: user.model.url, api: 'anthropic-messages', apiKey: 'scripted', models };
    user.write('.pi/agent/models.json', { providers: { scripted } });
    user.write('.pi/agent/settings.json', { defaultProvider: 'scripted', defaultModel: 'scripted' });
    Object.assign(user.env, { PI_OFFLINE: '1', PI_TELEMETRY: '0' });
    return ['pi', '--print', 'Go'];
  },
};

export class User {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'pwsh-terminal-')));
  project = join(this.home, 'project');
  env = {
    HOME: this.home,
    PATH: [join(import.meta.dirname, 'node_modules', '.bin'), process.env.PATH].join(delimiter),
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  };
  #children = [];

  static async create() {
    const user = new User();
    mkdirSync(user.project);
    user.model = await Model.start();
    return user;
  }

  write(name, content, mode) {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode });
    return path;
  }

  /** Runs a subcommand of ours to its end. */
  cli(...args) {
    return execFileSync(PROGRAM, args, { cwd: this.project, env: this.env, encoding: 'utf8' });
  }

  /** If the client fails, so does whatever waits for the model to be asked. */
  start([command, ...args], stdin = 'ignore') {
    const child = spawn(command, args, { cwd: this.project, env: this.env, stdio: [stdin, 'pipe', 'pipe'] });
    child.printed = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (child.printed += chunk));
    child.ended = once(child, 'close').then(([code]) => code);
    child.ended.then((code) => code && this.model.fail(new Error(`${command} failed: ${child.printed}`)));
    this.#children.push(child);
    return child;
  }

  async remove() {
    for (const child of this.#children) child.kill();
    await Promise.all(this.#children.map((child) => child.ended));
    this.model.stop();
    this.cli('stop');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
