// The part of Sabaki's GTP library that sabaki.js uses. The library ships no types.
declare module '@sabaki/gtp' {
  type Command = {name: string; args?: string[]}
  type Reply = {content: string; error: boolean}

  export class ControllerStateTracker {
    static fromController(path: string, args: string[]): ControllerStateTracker
    controller: {
      start(): void
      stop(): Promise<void>
      sendCommand(command: Command): Promise<Reply>
      on(event: 'command-sent', listener: (event: {command: Required<Command>}) => void): void
    }
    queueCommand(command: Command, subscriber?: (event: {line: string}) => void): Promise<Reply>
    sync(state: {komi: number; boardsize: number[]; history: Command[]}): Promise<void>
  }
}
