//! A value for each client, such as the news that it has yet to hear.

use crate::caller::ClientId;

/// Far more than work at once. Past it, the client that has been away longest is forgotten.
const MAX_CLIENTS: usize = 64;

#[derive(Default)]
pub struct PerClient<T> {
    /// The one that was asked for last is at the end.
    known: Vec<(ClientId, T)>,
    /// What a client that is not known yet starts with.
    newcomer: T,
}

impl<T: Clone + Default> PerClient<T> {
    pub fn get(&mut self, client: &ClientId) -> &mut T {
        let entry = match self.known.iter().position(|(id, _)| id == client) {
            Some(index) => self.known.remove(index),
            None => (client.clone(), self.newcomer.clone()),
        };
        self.known.drain(..self.known.len().saturating_sub(MAX_CLIENTS - 1));
        &mut self.known.push_mut(entry).1
    }

    /// Every client's, and that of those to come.
    pub fn all(&mut self) -> impl Iterator<Item = &mut T> {
        self.known.iter_mut().map(|(_, value)| value).chain([&mut self.newcomer])
    }

    /// Empties the client's. What one client has taken is old by the time a new one comes.
    pub fn take(&mut self, client: &ClientId) -> T {
        let taken = std::mem::take(self.get(client));
        self.newcomer = T::default();
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_reaches_each_known_client_and_the_first_newcomer_and_the_table_is_bounded() {
        let (mut news, [a, b, c]) = (PerClient::<Vec<u8>>::default(), ["a", "b", "c"].map(ClientId::from));
        news.all().for_each(|heard| heard.push(1));
        assert_eq!((news.take(&a), news.take(&b)), (vec![1], vec![]));
        news.all().for_each(|heard| heard.push(2));
        assert_eq!((news.take(&a), news.take(&b), news.take(&c)), (vec![2], vec![2], vec![]));
        (0..200).for_each(|number| _ = news.get(&number.to_string().into()));
        assert_eq!(news.known.len(), MAX_CLIENTS);
    }
}
