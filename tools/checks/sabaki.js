// Drives papan with Sabaki's own GTP library, the way Sabaki does.
// Usage: node sabaki.js PAPAN, with @sabaki/gtp on NODE_PATH.
// @ts-check
'use strict'

const assert = require('node:assert/strict')
const {ControllerStateTracker} = require('@sabaki/gtp')

/** @typedef {{name: string, args: string[]}} Command */

const tracker = ControllerStateTracker.fromController(process.argv[2], [
  '--nodes', '300', '--threads', '1', '--seed', '1', '--resign', 'off',
])

/** @param {string} name @param {string[]} args @returns {Promise<string>} */
async function ask(name, ...args) {
  const reply = await tracker.queueCommand({name, args})
  assert.ok(!reply.error, `${name} ${args}: ${reply.content}`)
  return reply.content
}

/** @param {Command[]} history @returns {Promise<string>} the board after syncing to it */
async function sync(history) {
  await tracker.sync({komi: 6.5, boardsize: [9, 9], history})
  return ask('gogui-rules_board')
}

/** @returns {Promise<void>} */
async function playWholeGame() {
  /** @type {string[]} */
  const sent = []
  tracker.controller.on('command-sent', (/** @type {{command: Command}} */ {command}) => sent.push(command.name))
  /** @type {Command[]} */
  const history = [{name: 'set_free_handicap', args: ['C3', 'G7']}]
  const boards = [await sync(history)]

  for (let passes = 0; passes < 2; ) {
    assert.ok(history.length < 300, 'the game does not end')
    const color = history.length % 2 ? 'W' : 'B'
    const vertex = await ask('genmove', color)
    passes = vertex === 'pass' ? passes + 1 : 0
    history.push({name: 'play', args: [color, vertex]})
    boards.push(await sync(history))
  }
  assert.ok(history.length > 20)
  const score = await ask('final_score')
  assert.match(score, /^[BW]\+\d+\.5$/)

  // A short step back is undone, and a long one is replayed from an empty board.
  for (const [length, means] of [[history.length - 5, 'undo'], [3, 'clear_board'], [history.length, 'play']]) {
    sent.length = 0
    assert.equal(await sync(history.slice(0, Number(length))), boards[Number(length) - 1])
    assert.ok(sent.includes(String(means)), `expected ${means} among ${sent}`)
  }
  assert.equal(await ask('final_score'), score)

  await tracker.sync({komi: 0, boardsize: [7, 5], history: []})
  assert.equal(await ask('gogui-rules_board_size'), '7 5')
  console.log(`Sabaki's library played ${history.length - 1} moves to ${score}, with undo and re-sync`)
}

/** Starts a stream, reads three updates, and interrupts it as Sabaki does. @returns {Promise<void>} */
async function analyse() {
  await sync([{name: 'play', args: ['B', 'E5']}])
  for (const name of ['kata-analyze', 'lz-analyze']) {
    /** @type {string[]} */
    const updates = []
    /** @type {Promise<{content: string}> | undefined} */
    let interruption
    const stream = await tracker.queueCommand({name, args: ['W', '2']}, (/** @type {{line: string}} */ {line}) => {
      if (line.startsWith('info ') && updates.push(line) === 3) {
        interruption = tracker.controller.sendCommand({name: 'protocol_version'})
      }
    })
    assert.ok(!stream.error && updates.length >= 3)
    assert.equal((await interruption)?.content, '2')
    assert.match(updates[2], name === 'lz-analyze' ? / winrate \d+ .* pv / : / winrate [01]\.\d+ .*scoreLead .* pv /)
  }
  console.log("Sabaki's library started, read and interrupted both kinds of analysis")
}

tracker.controller.start()
playWholeGame().then(analyse).finally(() => tracker.controller.stop())
