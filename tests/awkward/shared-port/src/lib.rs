pub fn reply(request: u8) -> u8 {
    if request > 200 {
        return 0;
    }
    request + 1
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};
    use std::sync::Mutex;
    use std::time::Duration;

    /// Keeps the tests apart under `cargo test`, but not in processes of their own.
    static TURN: Mutex<()> = Mutex::new(());

    fn ask(request: u8) -> u8 {
        let _turn = TURN.lock();
        let port = std::env::var("AWKWARD_PORT").unwrap_or("28417".into());
        let server = TcpListener::bind(format!("127.0.0.1:{port}")).unwrap();
        std::thread::sleep(Duration::from_millis(30));
        let mut client = TcpStream::connect(server.local_addr().unwrap()).unwrap();
        let (mut accepted, _) = server.accept().unwrap();
        accepted.write_all(&[super::reply(request)]).unwrap();
        let mut answer = [0];
        client.read_exact(&mut answer).unwrap();
        answer[0]
    }

    #[test]
    fn one_gets_two() {
        assert_eq!(ask(1), 2);
    }

    #[test]
    fn five_gets_an_answer() {
        assert_ne!(ask(5), 0);
    }
}
